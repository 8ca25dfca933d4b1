"""Scoring and comparing a user's outputs, outside any experiment."""
