# What RLS does before reinforcement learning. Its ablations share all of it.


rule rls_vectors:
    input:
        unpack(stage_inputs("vectors")),
    output:
        directory(AT.stage("vectors", "{name}")),
    log:
        AT.log("rls/vectors_{name}"),
    wildcard_constraints:
        name=one_of(SHARED.stages["vectors"]),
    priority: 1
    conda:
        ENV
    threads: 1
    resources:
        **LIGHT,
    params:
        **stage_settings("vectors"),
        code=fingerprint("restyle.vectors.word2vec"),
    shell:
        stage("vectors {input.subset:q} --out {output:q}", settings=True)


rule rls_evaluator:
    input:
        unpack(stage_inputs("evaluator")),
    output:
        directory(AT.stage("evaluator", "{name}")),
    log:
        AT.log("rls/evaluator_{name}"),
    wildcard_constraints:
        name=one_of(SHARED.stages["evaluator"]),
    priority: 1
    conda:
        ENV
    threads: EXPERIMENT.threads
    resources:
        **TRAINING,
    params:
        **stage_settings("evaluator"),
        code=fingerprint("restyle.runs.pretrain"),
    shell:
        stage(
            "evaluator {input.subset:q} {input.vectors:q} --data {input.data:q} --out {output:q}",
            settings=True,
            device=True,
        )


rule rls_generator:
    input:
        unpack(stage_inputs("generator")),
    output:
        directory(AT.stage("generator", "{name}")),
    log:
        AT.log("rls/generator_{name}"),
    wildcard_constraints:
        name=one_of(SHARED.stages["generator"]),
    priority: 1
    conda:
        ENV
    threads: EXPERIMENT.threads
    resources:
        **TRAINING,
    params:
        **stage_settings("generator"),
        code=fingerprint("restyle.runs.pretrain"),
    shell:
        stage(
            "generator {input.subset:q} {input.vectors:q} --data {input.data:q} --judge {input.judge:q} --out {output:q}",
            settings=True,
            device=True,
        )
