"""All that only `/choose-k` needs."""
