"""All that only `/compare` needs."""
