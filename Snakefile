# Snakemake looks here first. Its workflow catalogue looks in workflow/.
include: "workflow/Snakefile"


# Snakemake forgets the default target of an included file.
workflow.default_target = "all"
