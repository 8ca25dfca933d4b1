"""A reproduction of text style transfer papers. The command line and the workflow are the interface."""

__version__ = "0.1.0"
