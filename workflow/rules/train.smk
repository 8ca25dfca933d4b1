# One template serves every shared job. A study's target is a rule too, and no study's name has an underscore.
for job in all_shared_jobs().values():

    rule:
        name:
            f"{job.name}_job" if job.name in STUDIES else job.name
        input:
            of_files(lambda w, job=job.name: shared_inputs(job, w.name)),
        output:
            directory(AT.shared(job.name, "{name}")),
        log:
            AT.log(f"{job.name}/" + "{name}"),
        wildcard_constraints:
            name=one_of(SHARED.instances[job.name]),
        # Runs wait for it.
        priority: 1
        conda:
            ENV
        threads: EXPERIMENT.threads if job.uses_device else 1
        resources:
            **sized(AT.shared(job.name, "{name}")),
        params:
            **made_from(AT.shared(job.name, "{name}")),
            settings=settings_of(lambda w, job=job.name: SHARED.instances[job][w.name]),
            job=job.name,
        shell:
            stage(
                "shared-job {params.job} {input:q} --out {output:q}", settings=True, device=True, record=True
            )


rule train_run:
    input:
        unpack(for_every_run(lambda w: JOBS.training_inputs(w.run))),
    output:
        directory(AT.run("{run}", "model")),
    log:
        AT.log("train/{run}"),
    wildcard_constraints:
        run=one_of(JOBS.named("train")),
    conda:
        ENV
    threads: EXPERIMENT.threads
    resources:
        **sized(AT.run("{run}", "model")),
    params:
        **made_from(AT.run("{run}", "model")),
        inputs=for_every_run(lambda w: named(JOBS.training_inputs(w.run))),
        settings=settings_of(lambda w: EXPERIMENT.job(JOBS.rows[w.run])),
    shell:
        stage("train {params.inputs:q} --out {output:q}", settings=True, device=True, record=True)


# With --touch, it marks the models and judges as current whose code alone has changed.
rule keep_training:
    input:
        lambda w: trained_folders(),
