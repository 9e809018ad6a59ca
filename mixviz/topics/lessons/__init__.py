"""All that only `/lessons` needs."""
