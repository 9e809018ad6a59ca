"""All that only `/families` needs."""
