"""An experiment's settings, its runs and studies, and the plan that Snakemake reads. It needs no torch."""
