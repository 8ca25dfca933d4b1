# One template serves every shared job. Jobs that differ only in what they read have one rule.
for job in {job.rule: job for job in all_shared_jobs().values()}.values():

    rule:
        name:
            rule_name(job)
        input:
            of_files(shared_inputs(job)),
        output:
            directory(AT.shared(job, "{name}")),
        log:
            AT.shared_log(job, "{name}"),
        wildcard_constraints:
            name=one_of(SHARED.instances[job.rule]),
        # Runs wait for it.
        priority: 1
        conda:
            ENV
        threads: EXPERIMENT.threads if job.uses_device else 1
        resources:
            **shared_resources(job),
        params:
            **shared_params(job),
        shell:
            stage("{params.arguments:q} --out {output:q}", settings=True, device=True)


rule train_run:
    input:
        unpack(training_inputs),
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
        **(TRAINING | {"mem_mb": training_memory}),
    params:
        options=training_options,
        settings=for_every_run(lambda w, input: EXPERIMENT.job(JOBS.rows[w.run]).model_dump_json()),
        contents=for_every_run(lambda w: EXPERIMENT.job(JOBS.rows[w.run], BY_CONTENT).model_dump_json()),
        code=for_every_run(lambda w: stage_code("train", *method_code(w))),
    shell:
        stage("train {params.options:q} --out {output:q}", settings=True, device=True)


# With --touch, it marks the models and judges that exist as current.
rule keep_training:
    input:
        lambda w: trained_folders(),
