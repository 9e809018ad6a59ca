"""Compiled passes over the points."""
