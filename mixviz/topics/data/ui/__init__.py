"""The controls and sections of `/data`."""
