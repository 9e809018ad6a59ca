"""The controls and sections of `/lessons`."""
