"""The controls and sections of `/bayesian`."""
