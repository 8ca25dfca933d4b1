"""`restyle compare`."""
