"""Neural networks. They know nothing of methods or of training."""
