"""Films and figures of Bayesian mixtures."""
