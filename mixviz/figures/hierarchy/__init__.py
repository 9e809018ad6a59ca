"""The film of a tree of merges."""
