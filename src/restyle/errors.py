class RestyleError(Exception):
    """A problem that the user can fix, such as a bad file. The command line prints it without a traceback."""
