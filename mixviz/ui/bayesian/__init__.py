"""The four topics of `/bayesian`, each with its controls and its pictures."""
