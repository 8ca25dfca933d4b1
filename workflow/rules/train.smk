rule warm_start:
    input:
        warm_start_source,
    output:
        directory(AT.warm_start("{name}")),
    log:
        AT.log("warm-start/{name}"),
    wildcard_constraints:
        name=one_of(SHARED.warm_starts),
    # Many runs wait for it.
    priority: 1
    conda:
        ENV
    threads: EXPERIMENT.threads
    resources:
        **TRAINING,
    params:
        settings=lambda w: SHARED.warm_starts[w.name][1].model_dump_json(),
        code=fingerprint("restyle.methods.warm_start"),
    shell:
        stage("warm-start {input:q} --out {output:q}", settings=True, device=True)


rule style_classifier:
    input:
        unpack(classifier_inputs),
    output:
        directory(AT.classifier("{name}")),
    log:
        AT.log("classifier/{name}"),
    wildcard_constraints:
        name=one_of(SHARED.classifiers),
    conda:
        ENV
    threads: EXPERIMENT.threads
    resources:
        **TRAINING,
    params:
        settings=lambda w: SHARED.classifiers[w.name][2].model_dump_json(),
        code=fingerprint("restyle.methods.style_classifier"),
    shell:
        stage(
            "classifier {input.sentences:q} --data {input.data:q} --out {output:q}",
            settings=True,
            device=True,
        )


rule filler:
    input:
        unpack(filler_inputs),
    output:
        directory(AT.filler("{name}")),
    log:
        AT.log("filler/{name}"),
    wildcard_constraints:
        name=one_of(SHARED.fillers),
    priority: 1
    conda:
        ENV
    threads: EXPERIMENT.threads
    resources:
        **TRAINING,
    params:
        settings=lambda w: SHARED.fillers[w.name][1].model_dump_json(),
        code=fingerprint("restyle.methods.editor.shared_filler"),
    shell:
        stage(
            "filler {input.subset:q} {input.source:q} --data {input.data:q} --out {output:q}",
            settings=True,
            device=True,
        )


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
        settings=lambda w, input: EXPERIMENT.job(JOBS.rows[w.run]).model_dump_json(),
        contents=lambda w: EXPERIMENT.job(JOBS.rows[w.run], BY_CONTENT).model_dump_json(),
        code=lambda w: fingerprint("restyle.runs.train", *method_code(w)),
    shell:
        stage("train {params.options:q} --out {output:q}", settings=True, device=True)
