"""The lessons: one TOML file each, in the order of their file names."""
