from snakemake.utils import min_version

min_version("9.0")


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/judges.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/outputs.smk"
include: "workflow/rules/score.smk"
include: "workflow/rules/success.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/surveys.smk"


rule all:
    default_target: True
    input:
        result_files(),
        rules.write_summary.output,
