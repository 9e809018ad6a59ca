"""One folder for each page: what it computes, then `figures` and `ui`."""
