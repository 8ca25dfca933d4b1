"""The one training loop. It knows phases, updates and checks, and nothing of any method."""
