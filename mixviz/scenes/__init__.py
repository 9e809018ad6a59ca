"""What a page shows, as a value that can be linked, saved and taught."""
