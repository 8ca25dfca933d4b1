rule score_run:
    input:
        outputs=AT.run("{run}", "outputs.tsv"),
        record=AT.run("{run}", "run.json"),
        data=target_data,
        judges=judges_of,
    output:
        AT.run("{run}", "scores.csv"),
    log:
        AT.log("score/{run}"),
    wildcard_constraints:
        run=one_of(JOBS.rows),
    conda:
        ENV
    threads: 1
    resources:
        **LIGHT,
    params:
        folder=lambda w: AT.run(w.run),
        code=fingerprint("restyle.runs.score", "restyle.evaluation.judge"),
    shell:
        stage("score {params.folder:q} {input.judges:q} --data {input.data:q}")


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
    shell:
        stage("collect {input:q} --out {output:q}")
