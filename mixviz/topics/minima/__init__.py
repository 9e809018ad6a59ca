"""All that only `/minima` needs."""
