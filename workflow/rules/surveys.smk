# Sheets come to hold people's work, so they are not declared as outputs, which Snakemake would delete.

for name, plans in {"sheets": SURVEYS, **{f"sheets_{plan.name}": [plan] for plan in SURVEYS}}.items():
    if name not in STUDIES:

        rule:
            name:
                name
            input:
                survey_inputs(plans),
            log:
                AT.log(name),
            localrule: True
            conda:
                ENV
            params:
                out=lambda w: AT.surveys,
                settings=SurveyPlans(plans=plans).model_dump_json(),
            shell:
                stage("sheets --out {params.out:q}", settings=True)


if "ratings" not in STUDIES:

    rule ratings:
        log:
            AT.log("ratings"),
        localrule: True
        conda:
            ENV
        params:
            surveys=AT.surveys,
            out=AT.file("tables"),
        shell:
            stage("ratings {params.surveys:q} --out {params.out:q}")
