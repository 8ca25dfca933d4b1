# A change to `params.made_from`, or in a rule without it to `params.code`, makes Snakemake rerun the job.


rule fetch_file:
    output:
        "resources/{file}",
    log:
        "resources/logs/{file}.log",
    wildcard_constraints:
        file=one_of(path.removeprefix("resources/") for path in DOWNLOADS),
    localrule: True
    conda:
        ENV
    params:
        settings=lambda w: DOWNLOADS[f"resources/{w.file}"].model_dump_json(),
    shell:
        stage("fetch --out {output:q}", settings=True)


# For a machine without a network. The models go into Hugging Face's cache, so the rule has no output.
rule fetch_all:
    input:
        lambda w: needed_files(JOBS),
    log:
        AT.log("fetch_all"),
    localrule: True
    conda:
        ENV
    params:
        models=lambda w: needed_models(JOBS, PREDICTIONS),
    shell:
        stage("fetch-models {params.models:q}")


rule prepare_data:
    input:
        of_files(lambda w: downloads_among(EXPERIMENT.recipe(w.dataset).parts())),
    output:
        directory(AT.data("{dataset}")),
    log:
        AT.log("prepare/{dataset}"),
    wildcard_constraints:
        dataset=one_of(name for name in EXPERIMENT.datasets if name not in IMPORTED),
    conda:
        ENV
    threads: 1
    resources:
        **fixed(LIGHT),
    params:
        **made_from(AT.data("{dataset}")),
        settings=settings_of(lambda w: EXPERIMENT.recipe(w.dataset)),
        stage="prepare",
    shell:
        stage("{params.stage} --out {output:q}", settings=True, record=True)


# The toolkit reads a user's own corpus, and writes the same plain files.
use rule prepare_data as import_corpus with:
    wildcard_constraints:
        dataset=one_of(IMPORTED),
    params:
        **made_from(AT.data("{dataset}")),
        settings=settings_of(lambda w: EXPERIMENT.recipe(w.dataset)),
        stage="import-corpus",


rule prepare_source:
    input:
        **JOBS.source_inputs("{source}", "{target}"),
    output:
        directory(AT.source("{source}", "{target}")),
    log:
        AT.log("prepare/{source}_{target}"),
    localrule: True
    conda:
        ENV
    params:
        **made_from(AT.source("{source}", "{target}")),
    shell:
        stage("prepare-source {input.source:q} --data {input.data:q} --out {output:q}", record=True)


rule cut_subset:
    input:
        **JOBS.subset_inputs("{target}"),
    output:
        AT.subset("{target}", "{percent}", "{seed}"),
    log:
        AT.log("subset/{target}_{percent}pct_seed{seed}"),
    localrule: True
    conda:
        ENV
    params:
        **made_from(AT.subset("{target}", "{percent}", "{seed}")),
        fraction=lambda w: f"{w.percent}e-2",
    shell:
        stage("subset {params.fraction} {wildcards.seed} --data {input:q} --out {output:q}", record=True)
