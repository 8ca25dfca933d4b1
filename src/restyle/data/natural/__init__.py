"""Ordinary writing through a model that knows short, tokenised sentences, and back."""
