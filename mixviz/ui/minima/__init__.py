"""The parts of `/minima`."""
