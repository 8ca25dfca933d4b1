# Four ways to a run's outputs. Each run matches at most one: see restyle.planning.jobs.


rule transfer_test:
    input:
        unpack(for_every_run(lambda w: JOBS.transfer_inputs(w.run))),
    output:
        AT.run("{run}", "outputs.tsv"),
        AT.run("{run}", "run.json"),
    log:
        AT.log("transfer/{run}"),
    wildcard_constraints:
        run=one_of(JOBS.named("train", "transfer")),
    group:
        transfer_group
    conda:
        ENV
    threads: EXPERIMENT.threads
    resources:
        **sized(AT.run("{run}", "outputs.tsv")),
    params:
        **made_from(AT.run("{run}", "outputs.tsv")),
        folder=run_folder,
    shell:
        stage(
            "transfer {input.model:q} --data {input.data:q} --out {params.folder:q}",
            device=True,
            record=True,
        )


rule take_over:
    input:
        kept=[AT.kept("{run}", name) for name in ("outputs.edits", "run.json")],
        data=target_data,
    output:
        AT.run("{run}", "outputs.tsv"),
        AT.run("{run}", "run.json"),
    log:
        AT.log("take-over/{run}"),
    wildcard_constraints:
        run=one_of(JOBS.named("take-over")),
    localrule: True
    conda:
        ENV
    params:
        folder=run_folder,
        kept=lambda w: AT.kept(w.run),
        code=stage_code("take-over"),
    shell:
        stage("take-over {params.kept:q} --data {input.data:q} --out {params.folder:q}")


rule align_published:
    input:
        files=of_files(lambda w: downloads_among(JOBS.releases[w.run].parts)),
        data=target_data,
    output:
        AT.run("{run}", "outputs.tsv"),
        AT.run("{run}", "run.json"),
    log:
        AT.log("published/{run}"),
    wildcard_constraints:
        run=one_of(JOBS.named("published")),
    localrule: True
    conda:
        ENV
    params:
        **made_from(AT.run("{run}", "outputs.tsv")),
        settings=settings_of(lambda w: JOBS.releases[w.run]),
        folder=run_folder,
        stage=lambda w: JOBS.aligning_stage(w.run),
    shell:
        stage("{params.stage} --data {input.data:q} --out {params.folder:q}", settings=True, record=True)


rule copy_input:
    input:
        data=target_data,
    output:
        AT.run("{run}", "outputs.tsv"),
        AT.run("{run}", "run.json"),
    log:
        AT.log("copy/{run}"),
    wildcard_constraints:
        run=one_of(JOBS.named("copy")),
    localrule: True
    conda:
        ENV
    params:
        **made_from(AT.run("{run}", "outputs.tsv")),
        folder=run_folder,
    shell:
        stage("copy --data {input.data:q} --out {params.folder:q}", record=True)


# The stored files are not declared as outputs, which Snakemake would delete before the job and after a failure.
rule store_run:
    input:
        outputs=AT.run("{run}", "outputs.tsv"),
        data=target_data,
    output:
        touch(AT.run("{run}", "stored")),
    log:
        AT.log("store/{run}"),
    wildcard_constraints:
        run=one_of(JOBS.named("train", "transfer", "as-is")),
    localrule: True
    conda:
        ENV
    params:
        folder=run_folder,
        kept=lambda w: AT.kept(w.run),
    shell:
        stage("store {params.folder:q} --data {input.data:q} --out {params.kept:q}")
