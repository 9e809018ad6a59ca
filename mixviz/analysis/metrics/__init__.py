"""Scores of a clustering, and how two clusterings correspond."""
