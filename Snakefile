from snakemake.utils import min_version

min_version("9.0")

GIVEN = dict(config)

# A configuration with all these keys is a whole experiment. Without corpora, anything less changes the starter.
if not {"name", "studies", "methods", "targets", "fractions"} <= config.keys() and "corpora" not in config:

    configfile: f"{workflow.basedir}/config/config.yaml"


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/judges.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/rls.smk"
include: "workflow/rules/outputs.smk"
include: "workflow/rules/score.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/surveys.smk"


rule all:
    default_target: True
    input:
        result_files(),
        rules.write_summary.output,
