rule style_judge:
    input:
        AT.data("{target}"),
    output:
        directory(AT.style_judge("{target}")),
    log:
        AT.log("judge/style_{target}"),
    conda:
        ENV
    threads: EXPERIMENT.threads
    resources:
        **TRAINING,
    params:
        settings=EXPERIMENT.judges.style.model_dump_json(),
        code=fingerprint("restyle.evaluation.judge"),
    shell:
        stage("judge --data {input:q} --out {output:q}", settings=True, device=True)


rule domain_judge:
    input:
        source=rules.prepare_source.output[0],
        data=AT.data("{target}"),
    output:
        directory(AT.domain_judge("{source}", "{target}")),
    log:
        AT.log("judge/domain_{source}_{target}"),
    conda:
        ENV
    threads: EXPERIMENT.threads
    resources:
        **TRAINING,
    params:
        settings=EXPERIMENT.judges.domain.model_dump_json(),
        code=fingerprint("restyle.evaluation.judge"),
    shell:
        stage(
            "judge --source {input.source:q} --data {input.data:q} --out {output:q}",
            settings=True,
            device=True,
        )
