"""Density estimates on a line or in the plane, and what a fitted density is good for."""
