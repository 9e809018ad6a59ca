"""The controls and sections of `/minima`."""
