rule read_test_set:
    input:
        AT.data("{target}"),
    output:
        directory(AT.judge("success", "{target}")),
    log:
        AT.log("judge/success_{target}"),
    conda:
        ENV
    threads: EXPERIMENT.threads
    resources:
        **fixed(READING),
    params:
        code=stage_code("read-test-set"),
    shell:
        stage("read-test-set --data {input:q} --out {output:q} --threads {threads}")


rule predict_success:
    input:
        outputs=AT.run("{run}", "outputs.tsv"),
        data=target_data,
        readings=lambda w: AT.judge("success", JOBS.rows[w.run].target),
    output:
        directory(AT.predictions("{run}")),
    log:
        AT.log("predict/{run}"),
    wildcard_constraints:
        run=one_of(name for name in PREDICTIONS.made if name in JOBS.rows),
    group:
        scoring_group
    conda:
        ENV
    threads: EXPERIMENT.threads
    resources:
        **fixed(READING),
    params:
        folder=lambda w: AT.run(w.run),
        coefficients=lambda w: PREDICTIONS.fingerprint(w.run),
        code=stage_code("predict"),
    shell:
        stage(
            "predict {params.folder:q} --data {input.data:q} --readings {input.readings:q} --out {output:q}"
            " --threads {threads}"
        )


rule read_rated:
    input:
        files=ratings_files,
        data=AT.data("{target}"),
        readings=AT.judge("success", "{target}"),
    output:
        directory(AT.predictions(rated_name("{target}"))),
    log:
        AT.log("predict/rated.{target}"),
    wildcard_constraints:
        target=one_of(name for name in PREDICTIONS.rated_targets if rated_name(name) in PREDICTIONS.made),
    conda:
        ENV
    threads: EXPERIMENT.threads
    resources:
        **fixed(READING),
    params:
        **tracked(lambda w: EXPERIMENT.datasets[w.target].ratings),
        code=stage_code("read-rated"),
    shell:
        stage(
            "read-rated --data {input.data:q} --readings {input.readings:q} --out {output:q} --threads {threads}",
            settings=True,
        )


rule take_over_predictions:
    input:
        AT.kept_predictions("{name}"),
    output:
        directory(AT.predictions("{name}")),
    log:
        AT.log("take-over/predictions_{name}"),
    wildcard_constraints:
        name=one_of(PREDICTIONS.taken_over),
    localrule: True
    conda:
        ENV
    shell:
        stage("take-over-predictions {input:q} --out {output:q}")


rule score_rated:
    input:
        references=lambda w: all_references(w.target, needed=True),
        files=ratings_files,
        data=AT.data("{target}"),
        judges=lambda w: list(PREDICTIONS.judges_of_rated(w.target).values()),
    output:
        AT.rated("{target}"),
    log:
        AT.log("score/rated.{target}"),
    conda:
        ENV
    threads: 1
    resources:
        **fixed(LIGHT),
    params:
        **tracked(lambda w: EXPERIMENT.datasets[w.target].ratings),
        judges=lambda w: named(PREDICTIONS.judges_of_rated(w.target)),
        references=lambda w: [f"--all-references={path}" for path in all_references(w.target, needed=True)],
        code=lambda w: stage_code("score-rated", *metric_modules(PREDICTIONS.judges_of_rated(w.target))),
    shell:
        stage(
            "score-rated {params.judges:q} {params.references:q} --data {input.data:q} --out {output:q} --threads {threads}",
            settings=True,
        )


if PREDICTIONS.rated_targets:

    rule agreement_tables:
        input:
            [each.scores for each in PREDICTIONS.agreement_plan().sets],
            list(PREDICTIONS.agreement_plan().systems.values()),
        output:
            [report(path, category="Tables") for name in AGREEMENT for path in AT.tables(name)],
            [AT.table_data(name) for name in AGREEMENT],
        log:
            AT.log("table/agreement"),
        localrule: True
        conda:
            ENV
        params:
            stem=lambda w, output: Path(output[0]).with_suffix(""),
            settings=lambda w: PREDICTIONS.agreement_plan().model_dump_json(),
            code=stage_code("agreement"),
        shell:
            stage("agreement --out {params.stem:q}", settings=True)

    rule agreement:
        input:
            rules.agreement_tables.output,

    rule fit_success:
        input:
            AT.rated(PREDICTIONS.rated_targets[0]),
        output:
            AT.file("coefficients.json"),
        log:
            AT.log("fit-success"),
        localrule: True
        conda:
            ENV
        params:
            code=stage_code("fit-success"),
        shell:
            stage("fit-success {input:q} --out {output:q}")
