"""All that only `/bayesian` needs."""
