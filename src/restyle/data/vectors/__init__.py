"""Word vectors, without torch."""
