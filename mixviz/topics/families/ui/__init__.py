"""The controls and sections of `/families`."""
