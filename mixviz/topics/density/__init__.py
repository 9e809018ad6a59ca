"""All that only `/density` needs."""
