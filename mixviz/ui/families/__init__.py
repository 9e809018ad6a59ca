"""The topics of `/families`, one to a file."""
