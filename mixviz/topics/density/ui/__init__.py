"""The controls and sections of `/density`."""
