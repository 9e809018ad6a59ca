"""The figures of `/families`."""
