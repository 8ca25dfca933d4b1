# What the rules ask of a cluster. restyle.planning.costs works out the amounts.
from snakemake.resources import Resources

from restyle.planning.costs import LIGHT, READING, Request, resources_of, work_of


def growing(amount):
    """Make a resource of which each retry asks for more."""
    return for_every_run(lambda wildcards, attempt: amount * attempt)


def fixed(asked):
    """Build the resources of a rule whose jobs all ask for the same."""
    return {"mem_mb": growing(asked.mem_mb), "runtime": growing(asked.runtime)}


def sized(output):
    """Build the resources of a rule whose jobs ask by their size. `output` is the rule's first."""
    asked = cache(lambda path: resources_of(JOBS, path))

    def resource(name):
        def amount(wildcards, attempt):
            value = getattr(asked(output.format(**wildcards)), name)
            return value * attempt if name in ("mem_mb", "runtime") else value

        return for_every_run(amount)

    # A rule's own resource replaces the default for all its jobs, so those without a GPU get it here.
    def partition(wildcards, input, attempt, threads, rulename, async_run):
        if asked(output.format(**wildcards)).gpu:
            return EXPERIMENT.gpu_partition
        defaults = Resources.from_mapping(workflow.resource_settings.default_resources or {})
        job = {"input": input, "attempt": attempt, "threads": threads, "rulename": rulename}
        return defaults.get("slurm_partition").evaluate(wildcards, async_run=async_run, **job).value

    partitions = {"slurm_partition": partition} if EXPERIMENT.gpu_partition else {}
    return {name: resource(name) for name in Request._fields} | partitions


def scoring_group(wildcards):
    """Name the group in which a cluster gets a row's transfer, predictions and scoring as one job."""
    # Only a cluster has a limit of jobs. Elsewhere, a group would put the commands of `-np` out of order.
    return "scoring" if workflow.resource_settings.nodes else None


def transfer_group(wildcards):
    needs_a_gpu = work_of(JOBS, AT.run(wildcards.run, "outputs.tsv"))
    return None if needs_a_gpu else scoring_group(wildcards)
