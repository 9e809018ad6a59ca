"""All that only `/data` needs."""
