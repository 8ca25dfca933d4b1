"""Users' tables, in a module for each format."""
