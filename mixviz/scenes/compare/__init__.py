"""Two models on the same data."""
