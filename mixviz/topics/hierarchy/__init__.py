"""All that only `/hierarchy` needs."""
