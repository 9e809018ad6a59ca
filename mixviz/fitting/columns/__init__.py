"""Models for the columns that no Gaussian suits: rounded, clipped or ratings."""
