"""The controls and sections of `/hierarchy`."""
