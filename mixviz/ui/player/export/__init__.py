"""The player's exports: a frame as PNG or SVG, and a run as GIF or HTML."""
