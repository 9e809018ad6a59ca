"""The figures of `/density`."""
