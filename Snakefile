# Snakemake looks here first. Its workflow catalogue looks in workflow/.
include: "workflow/Snakefile"
