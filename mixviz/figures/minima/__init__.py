"""The pictures of `/minima`."""
