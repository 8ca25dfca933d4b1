"""What the Snakefile asks: jobs, paths, and what each table shows. It needs no torch."""
