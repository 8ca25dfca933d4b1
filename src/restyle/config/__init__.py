"""Typed configuration. Nothing here imports torch, so a workflow is planned in seconds."""
