"""The study of how far each metric agrees with people."""
