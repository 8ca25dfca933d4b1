"""`restyle status`: how far an experiment is, and what it will still cost."""
