"""The controls and sections of `/compare`."""
