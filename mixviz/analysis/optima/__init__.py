"""Many runs, and the distinct optima that they reach."""
