"""Models that only score."""
