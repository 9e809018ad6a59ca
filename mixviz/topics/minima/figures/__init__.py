"""The figures of `/minima`."""
