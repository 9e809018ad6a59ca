"""See how clustering works."""
