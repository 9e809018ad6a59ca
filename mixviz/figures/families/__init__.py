"""The films and figures of `/families`."""
