"""The figures of `/hierarchy`."""
