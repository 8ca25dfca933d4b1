import atexit
import re
import sys
import time
from pathlib import Path

from snakemake.exceptions import WorkflowError
from snakemake.settings.types import DeploymentMethod

ROOT = Path(workflow.basedir)

sys.path.insert(0, str(ROOT / "src"))

from restyle.config.contents import BY_CONTENT, require_files
from restyle.config.experiment import Experiment
from restyle.config.layers import completed, layer_warnings, without_unusable_methods
from restyle.config.survey import SurveyPlans
from restyle.errors import RestyleError
from restyle.methods import registration
from restyle.code import fingerprint
from restyle.planning.claims import claim_inputs, claim_plan
from restyle.planning.dates import remember_dates, restore_dates
from restyle.planning.jobs import Jobs
from restyle.planning.own_files import check_corpora, downloads_among
from restyle.planning.plans import corpus_plan, judge_plan, load_printed, study_plan
from restyle.planning.report import report_plan
from restyle.planning.shell import conda_prefix, stage, use_this_checkout
from restyle.planning.surveys import survey_inputs, survey_plans
from restyle.running.failures import failures

use_this_checkout()

if DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method:
    shell.prefix(conda_prefix())

try:
    LAYERED = without_unusable_methods(completed(config, ROOT / "config"), GIVEN)
    EXPERIMENT = Experiment.load(LAYERED, ROOT / "config/datasets.yaml")
    PRINTED = load_printed(ROOT / "config/printed.yaml")
    JOBS = Jobs(EXPERIMENT)
    SURVEYS = survey_plans(EXPERIMENT, PRINTED)
    CLAIMS = claim_plan(JOBS, PRINTED)
except RestyleError as error:
    raise WorkflowError(str(error)) from None

for warning in [*layer_warnings(GIVEN), *JOBS.warnings]:
    logger.warning(warning)

AT, SHARED = JOBS.layout, JOBS.shared
DOWNLOADS = EXPERIMENT.downloads()
STUDIES = EXPERIMENT.studies
ENV = str(ROOT / "envs/restyle.yaml")
STARTED = time.time()
DATES = Path(AT.file(".dates"))

if workflow.is_main_process:
    restore_dates(DATES)


def growing(amount):
    """A resource of which each retry asks for more."""
    return lambda wildcards, attempt: amount * attempt


def one_of(names):
    return "|".join(re.escape(str(name)) for name in names) or "(?!)"


TRAINING = {
    "device": EXPERIMENT.device,
    "gpu": int(EXPERIMENT.device != "cpu"),
    "mem_mb": growing(EXPERIMENT.memory_mb),
    "runtime": growing(EXPERIMENT.minutes),
}
LIGHT = {"mem_mb": growing(2000), "runtime": growing(15)}


onstart:
    # Snakemake 9's rate limiter adds a wake-up a second for every finished job, and each one schedules all waiting
    # jobs anew. That takes ever more time from training. Only a cluster needs the limit.
    if workflow.local_exec:
        workflow.scheduler.job_rate_limiter = None
    check_own_corpora()


onsuccess:
    remember_dates(DATES, [Path(AT.root), Path("resources")])
    print_new_summary()


onerror:
    remember_dates(DATES, [Path(AT.root), Path("resources")])
    explain_failures(log)


wildcard_constraints:
    dataset=one_of(EXPERIMENT.datasets),
    source=one_of(EXPERIMENT.datasets),
    target=one_of(EXPERIMENT.datasets),
    percent=r"[0-9.]+",
    seed=r"[0-9]+",
    study=one_of(STUDIES),


def target_data(wildcards):
    return AT.data(JOBS.rows[wildcards.run].target)


def training_inputs(wildcards):
    run = JOBS.rows[wildcards.run]
    inputs = {
        "subset": SHARED.subset(run),
        "data": AT.data(run.target),
        "judge": AT.style_judge(run.target),
    }
    if run.source:
        inputs["source"] = AT.source(run.source, run.target)
    return inputs | SHARED.inputs[run.name]


def training_memory(wildcards, attempt):
    extra = EXPERIMENT.settings(JOBS.rows[wildcards.run]).extra()
    return (EXPERIMENT.memory_mb + (extra.memory_mb if extra else 0)) * attempt


def as_options(inputs):
    return [f"--{name.replace('_', '-')}={path}" for name, path in inputs.items()]


def training_options(wildcards):
    inputs = training_inputs(wildcards)
    return [inputs.pop("subset"), *as_options(inputs)]


def method_code(wildcards):
    run = JOBS.rows[wildcards.run]
    return [
        registration(run.method).implementation.partition(":")[0],
        *EXPERIMENT.settings(run).own_modules(),
    ]


def warm_start_source(wildcards):
    run, _ = SHARED.warm_starts[wildcards.name]
    return AT.source(run.source, run.target)


def classifier_inputs(wildcards):
    sentences, run, _ = SHARED.classifiers[wildcards.name]
    return {"sentences": sentences, "data": AT.data(run.target)}


def filler_inputs(wildcards):
    run, _ = SHARED.fillers[wildcards.name]
    source = AT.source(run.source, run.target)
    return {"subset": SHARED.subset(run), "source": source, "data": AT.data(run.target)}


def judges_of(wildcards):
    run = JOBS.rows[wildcards.run]
    domain = [AT.domain_judge(run.source, run.target)] if EXPERIMENT.judges_domain(run) else []
    return [AT.style_judge(run.target), *domain]


def further_judges(wildcards):
    target = JOBS.rows[wildcards.run].target
    judges = {f"{kind}_judge": AT.judge(kind, target) for kind in EXPERIMENT.extra_judges(target)}
    return judges | (
        {"evaluator": JOBS.evaluators[wildcards.run]} if wildcards.run in JOBS.evaluators else {}
    )


def of_files(function):
    """An input function whose errors are about the user's files, and so need no traceback."""

    def checked(wildcards):
        try:
            return function(wildcards)
        except RestyleError as error:
            sys.exit(f"Error: {error}")

    return checked


def require_start(vectors):
    """The user's word vectors must exist, if the settings name a file. They add no input."""
    require_files(vectors.start)
    return []


def tracked(settings):
    """The `params` of a job whose settings may name the user's files.

    Snakemake reruns a job when a parameter changes, unless that is a function of `input`. So the command
    gets the files' paths, and a rerun depends on their contents.
    """
    return {
        "settings": lambda wildcards, input: settings(wildcards).model_dump_json(),
        "contents": lambda wildcards: settings(wildcards).model_dump_json(context=BY_CONTENT),
    }


def stage_inputs(stage):
    def inputs(wildcards):
        run, job = SHARED.stages[stage][wildcards.name]
        if stage == "vectors":
            return {"subset": SHARED.subset(run), "start": require_start(job.settings.rls.vectors)}
        judge = {"judge": AT.style_judge(run.target)} if stage == "generator" else {}
        vectors = SHARED.inputs[run.name]["vectors"]
        return {"subset": SHARED.subset(run), "vectors": vectors, "data": AT.data(run.target), **judge}

    return of_files(inputs)


def stage_settings(stage):
    return tracked(lambda wildcards: SHARED.stages[stage][wildcards.name][1])


def plan_of(wildcards):
    return study_plan(EXPERIMENT, STUDIES[wildcards.study], PRINTED).model_dump_json()


def run_folders(wildcards):
    return [AT.run(name) for name in JOBS.available(STUDIES[wildcards.study])]


def run_outputs(wildcards):
    return [f"{folder}/outputs.tsv" for folder in run_folders(wildcards)]


def score_files(study=None):
    return [AT.run(name, "scores.csv") for name in JOBS.available(study)]


def study_files(name):
    study = STUDIES[name]
    figures = {name: study.curves, f"{name}_rewards": study.reward_curves, f"{name}_dial": study.dial}
    drawn = [stem for stem, wanted in figures.items() if wanted and EXPERIMENT.rows(study)]
    return AT.tables(name) + [path for stem in drawn for path in AT.figures(stem)]


def study_sections(name):
    found = {name: study_files(name)}
    if STUDIES[name].departures == "table":
        found[f"{name}_departures"] = AT.tables(f"{name}_departures")
    return found


def sample_files(*names):
    """They hold corpus text, so they are no part of the reference."""
    return [
        path
        for name in names
        if STUDIES[name].samples and JOBS.available(STUDIES[name])
        for path in AT.samples(name)
    ]


def sections():
    """The files of each study, and of the other tables."""
    others = ["judges", "judges_corpora", *(["claims"] if CLAIMS.rows else [])]
    of_studies = {key: files for name in STUDIES for key, files in study_sections(name).items()}
    return of_studies | {name: AT.tables(name) for name in others}


def result_files():
    return [AT.file("scores.csv"), *(path for files in sections().values() for path in files)]


def shown_run():
    """The run whose sentences the summary shows: the first study's last method, with the most data."""
    study = next(iter(STUDIES.values()))
    runs = [run for run in EXPERIMENT.runs(study) if run.name in JOBS.available(study)]
    ranked = sorted(runs, key=lambda run: (run.method == runs[-1].method, run.fraction))
    return [AT.run(run.name) for run in ranked[-1:]]


def print_new_summary():
    path = Path(AT.file("summary.txt"))
    if path.is_file() and path.stat().st_mtime >= STARTED:
        print(path.read_text(encoding="utf-8"), flush=True)


def check_own_corpora():
    """Before any download or training, for the data sets that are about to be prepared."""
    waiting = [job.wildcards.dataset for job in workflow.dag.needrun_jobs() if job.name == "prepare_data"]
    try:
        check_corpora(EXPERIMENT, waiting)
    except RestyleError as error:
        raise WorkflowError(str(error)) from None


def explain_failures(logs):
    """It is printed at exit, after all that Snakemake has to say."""
    for path in [logs] if isinstance(logs, (str, Path)) else logs:
        if causes := failures(Path(path), Path.cwd()):
            atexit.register(print, f"\n{causes}", file=sys.stderr)
