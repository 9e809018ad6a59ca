"""A fit as tables and files to take away."""
