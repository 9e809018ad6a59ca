"""Questions about finished fits."""
