"""One loop, its trace, and the families that it fits."""
