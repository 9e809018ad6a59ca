"""The parts of `/hierarchy`."""
