"""What the Snakefile asks: which jobs there are, where their files go, and what each table shows."""
