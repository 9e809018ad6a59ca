"""The figures of `/compare`."""
