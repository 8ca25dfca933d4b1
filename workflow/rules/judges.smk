rule style_judge:
    input:
        **JOBS.judge_inputs("{target}"),
    output:
        directory(AT.style_judge("{target}")),
    log:
        AT.log("judge/style_{target}"),
    conda:
        ENV
    threads: EXPERIMENT.threads
    resources:
        **sized(AT.style_judge("{target}")),
    params:
        **made_from(AT.style_judge("{target}")),
        settings=settings_of(lambda w: EXPERIMENT.judges.style),
    shell:
        stage("judge --data {input:q} --out {output:q}", settings=True, device=True, record=True)


rule domain_judge:
    input:
        **JOBS.judge_inputs("{target}", "{source}"),
    output:
        directory(AT.domain_judge("{source}", "{target}")),
    log:
        AT.log("judge/domain_{source}_{target}"),
    conda:
        ENV
    threads: EXPERIMENT.threads
    resources:
        **sized(AT.domain_judge("{source}", "{target}")),
    params:
        **made_from(AT.domain_judge("{source}", "{target}")),
        settings=settings_of(lambda w: EXPERIMENT.judges.domain),
    shell:
        stage(
            "judge --source {input.source:q} --data {input.data:q} --out {output:q}",
            settings=True,
            device=True,
            record=True,
        )


rule content_judge:
    input:
        **JOBS.judge_inputs("{target}"),
        start=of_files(lambda w: require_named_files(EXPERIMENT.judges.content) or []),
    output:
        directory(AT.judge("content", "{target}")),
    log:
        AT.log("judge/content_{target}"),
    conda:
        ENV
    threads: 1
    resources:
        **fixed(LIGHT),
    params:
        **made_from(AT.judge("content", "{target}")),
        settings=settings_of(lambda w: EXPERIMENT.judges.content),
    shell:
        stage("content-judge --data {input.data:q} --out {output:q}", settings=True, record=True)


rule strength_judge:
    input:
        **JOBS.judge_inputs("{target}"),
    output:
        directory(AT.judge("strength", "{target}")),
    log:
        AT.log("judge/strength_{target}"),
    conda:
        ENV
    threads: EXPERIMENT.threads
    resources:
        **sized(AT.judge("strength", "{target}")),
    params:
        **made_from(AT.judge("strength", "{target}")),
        settings=settings_of(lambda w: EXPERIMENT.judges.strength),
    shell:
        stage("strength-judge --data {input:q} --out {output:q}", settings=True, device=True, record=True)


rule fluency_judge:
    input:
        **JOBS.judge_inputs("{target}"),
    output:
        directory(AT.judge("fluency", "{target}")),
    log:
        AT.log("judge/fluency_{target}"),
    conda:
        ENV
    threads: EXPERIMENT.threads
    resources:
        **sized(AT.judge("fluency", "{target}")),
    params:
        **made_from(AT.judge("fluency", "{target}")),
        settings=settings_of(lambda w: EXPERIMENT.judges.fluency),
    shell:
        stage("fluency-judge --data {input:q} --out {output:q}", settings=True, device=True, record=True)
