"""How many clusters: a fit at each K, its scores, and what they advise."""
