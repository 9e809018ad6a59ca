"""The scikit-learn face: thin wrappers over the engine and the analyses."""
