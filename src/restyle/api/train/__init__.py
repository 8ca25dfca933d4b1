"""`restyle train` and `restyle.train`."""
