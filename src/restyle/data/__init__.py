"""Fetching, reading, splitting and batching text."""
