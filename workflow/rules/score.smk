rule align_references:
    input:
        files=of_files(lambda w: downloads_among(EXPERIMENT.datasets[w.target].all_references)),
        data=AT.data("{target}"),
    output:
        AT.all_references("{target}"),
    log:
        AT.log("prepare/references_{target}"),
    localrule: True
    conda:
        ENV
    params:
        **tracked(lambda w: RewriteFiles(parts=EXPERIMENT.datasets[w.target].all_references)),
        code=stage_code("all-references"),
    shell:
        stage("all-references --data {input.data:q} --out {output:q}", settings=True)


rule score_run:
    input:
        unpack(for_every_run(lambda w: judges_of(w) | JOBS.scoring_inputs(w.run))),
    output:
        AT.run("{run}", "scores.csv"),
        AT.run("{run}", "sentences.csv"),
    log:
        AT.log("score/{run}"),
    wildcard_constraints:
        run=one_of(JOBS.rows),
    group:
        scoring_group
    conda:
        ENV
    threads: 1
    resources:
        **fixed(LIGHT),
    params:
        **made_from(AT.run("{run}", "scores.csv")),
        folder=run_folder,
        judges=for_every_run(lambda w: named(judges_of(w))),
        references=references_option,
        coefficients=for_every_run(lambda w: success_fingerprint() if PREDICTIONS.input_of(w.run) else ""),
    shell:
        stage(
            "score {params.folder:q} {params.judges:q} {params.references:q} --data {input.data:q} --threads {threads}",
            record=True,
        )


rule collect_scores:
    input:
        score_files(),
    output:
        AT.file("scores.csv"),
    log:
        AT.log("collect"),
    localrule: True
    conda:
        ENV
    params:
        code=stage_code("collect"),
    shell:
        stage("collect {input:q} --out {output:q}")
