"""Which code a job depends on, and whether that has changed."""
