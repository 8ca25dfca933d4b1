"""`restyle score` and `restyle.score`."""
