"""The topics of `/density`. Each has a `show` that draws its controls and its figures."""
