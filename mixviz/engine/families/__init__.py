"""Mixture families, one to a file."""
