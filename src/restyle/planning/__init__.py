"""What the Snakefile asks: where files go, which jobs there are, and what they depend on. No torch."""
