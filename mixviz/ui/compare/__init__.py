"""The parts of `/compare`."""
