"""What happens to one run: it is trained, transfers the test set, is scored, and is kept for reference."""
