rule study_table:
    input:
        lambda w: score_files(STUDIES[w.study]),
    output:
        [report(path, category="Tables") for path in AT.tables("{study}")],
        AT.table_data("{study}"),
    log:
        AT.log("table/{study}"),
    localrule: True
    conda:
        ENV
    params:
        stem=lambda w, output: Path(output[0]).with_suffix(""),
        runs=run_folders,
        settings=plan_of,
        code=stage_code("table"),
    shell:
        stage("table study {params.runs:q} --out {params.stem:q}", settings=True)


rule study_departures:
    output:
        [report(path, category="Tables") for path in AT.tables("{study}_departures")],
        AT.table_data("{study}_departures"),
    log:
        AT.log("table/{study}_departures"),
    localrule: True
    conda:
        ENV
    params:
        stem=lambda w, output: Path(output[0]).with_suffix(""),
        settings=plan_of,
        code=stage_code("table"),
    shell:
        stage("table departures --out {params.stem:q}", settings=True)


for kind in get_args(FigureKind):
    stem = figure_name("{study}", kind)

    rule:
        name:
            "study_figure" if kind == "curves" else f"study_{kind}"
        input:
            # Rewards are recorded in training, so their figure need not wait for the scores.
            run_outputs if kind == "rewards" else lambda w: score_files(STUDIES[w.study]),
        output:
            report(AT.figures(stem)[0], caption=f"../report/{kind}.rst", category="Figures"),
            AT.figures(stem)[1],
        log:
            AT.log(f"figure/{stem}"),
        wildcard_constraints:
            study=one_of(name for name, study in STUDIES.items() if study.curves or kind != "curves"),
        localrule: True
        conda:
            ENV
        params:
            kind=kind,
            stem=lambda w, output: Path(output[0]).with_suffix(""),
            runs=run_folders,
            settings=plan_of,
            code=stage_code("figure"),
        shell:
            stage("figure {params.kind} {params.runs:q} --out {params.stem:q}", settings=True)


rule study_samples:
    input:
        run_outputs,
    output:
        [report(path, category="Samples") for path in AT.samples("{study}")],
    log:
        AT.log("samples/{study}"),
    localrule: True
    conda:
        ENV
    params:
        stem=lambda w, output: Path(output[0]).with_suffix(""),
        runs=run_folders,
        settings=plan_of,
        code=stage_code("table"),
    shell:
        stage("table samples {params.runs:q} --out {params.stem:q}", settings=True)


rule corpus_table:
    input:
        [row.folder for row in CORPORA.rows],
    output:
        AT.tables("judges_corpora"),
        AT.table_data("judges_corpora"),
    log:
        AT.log("table/judges_corpora"),
    localrule: True
    conda:
        ENV
    params:
        stem=lambda w, output: Path(output[0]).with_suffix(""),
        settings=lambda w: CORPORA.model_dump_json(),
        code=stage_code("table"),
    shell:
        stage("table corpora --out {params.stem:q}", settings=True)


rule judges:
    input:
        [row.folder for row in JUDGES.rows],
        rules.corpus_table.output,
    output:
        AT.tables("judges"),
        AT.table_data("judges"),
    log:
        AT.log("table/judges"),
    localrule: True
    conda:
        ENV
    params:
        stem=lambda w, output: Path(output[0]).with_suffix(""),
        settings=lambda w: JUDGES.model_dump_json(),
        code=stage_code("table", "restyle.metrics.suitability"),
    shell:
        stage("table judges --out {params.stem:q}", settings=True)


if CLAIMS.rows:

    rule claims:
        input:
            claim_inputs(CLAIMS),
        output:
            [report(path, category="Tables") for path in AT.tables("claims")],
            AT.table_data("claims"),
        log:
            AT.log("table/claims"),
        localrule: True
        conda:
            ENV
        params:
            stem=lambda w, output: Path(output[0]).with_suffix(""),
            settings=lambda w: CLAIMS.model_dump_json(),
            code=stage_code("table"),
        shell:
            stage("table claims --out {params.stem:q}", settings=True)


for name in STUDIES:

    rule:
        name:
            name
        input:
            study_files(name),
            sample_files(name),


rule paper_tables:
    input:
        of_files(lambda w: in_the_papers()),


rule stored_tables:
    input:
        of_files(lambda w: stored_scores(JOBS)),
    output:
        study_files(*STUDIES, at=STORED),
    log:
        AT.log("table/stored"),
    localrule: True
    conda:
        ENV
    params:
        folder=lambda w: STORED.root,
        settings=lambda w: stored_plan(JOBS, PRINTED).model_dump_json(),
        code=stage_code("stored-tables"),
    shell:
        stage("stored-tables --out {params.folder:q}", settings=True)


# It holds corpus text, so it is no part of the reference.
rule html_report:
    input:
        result_files(),
        [AT.table_data(name) for name in sections()],
        [AT.run(name, "outputs.tsv") for name in JOBS.available()],
    output:
        AT.file("report.html"),
    log:
        AT.log("report"),
    localrule: True
    conda:
        ENV
    params:
        settings=lambda w: report_plan(JOBS, PRINTED, sections()).model_dump_json(),
        code=stage_code("report"),
        page=fingerprint_of_files(PACKAGE / "reporting/page"),
    shell:
        stage("report --out {output:q}", settings=True)


rule write_summary:
    input:
        table=AT.tables(next(iter(STUDIES)))[0],
        files=result_files() + sample_files(*STUDIES) + rules.html_report.output,
    output:
        AT.file("summary.txt"),
    log:
        AT.log("summary"),
    localrule: True
    conda:
        ENV
    params:
        run=[f"--run={folder}" for folder in shown_run()],
        code=stage_code("summary"),
    shell:
        stage("summary {input.table:q} {input.files:q} {params.run:q} --out {output:q}")


# Its files are not declared as outputs, which Snakemake would delete before the job and after a failure.
rule reference:
    input:
        result_files(),
        PREDICTIONS.folders(),
    log:
        AT.log("reference"),
    localrule: True
    conda:
        ENV
    params:
        root=lambda w: AT.root,
        out=lambda w: AT.reference,
        settings=lambda w: shown_metrics(JOBS).model_dump_json(),
    shell:
        stage("reference {params.root:q} {input:q} --out {params.out:q}", settings=True)
