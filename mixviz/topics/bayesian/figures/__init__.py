"""The figures of `/bayesian`."""
