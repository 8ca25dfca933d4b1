import atexit
import gc
import inspect
import json
import os
import sys
import time
from functools import cache
from pathlib import Path
from typing import get_args

from snakemake.exceptions import WorkflowError
from snakemake.settings.types import DeploymentMethod

CHECKOUT = Path(str(workflow.current_basedir)).parents[1]

sys.path.insert(0, str(CHECKOUT / "src"))

from restyle.data.corpus import Dataset
from restyle.data.registry import RewriteFiles
from restyle.errors import RestyleError
from restyle.experiment.loading import layer_warnings
from restyle.experiment.study import FigureKind, SurveyPlans, figure_name
from restyle.methods import all_shared_jobs
from restyle.methods.declaration import module_of
from restyle.metrics import metric_modules
from restyle.planning.claims import claim_inputs, claim_plan
from restyle.planning.jobs import Jobs
from restyle.planning.layout import Layout
from restyle.planning.migration import move_shared_jobs
from restyle.planning.provenance import Provenance
from restyle.planning.reruns import (
    code_warnings,
    remember_code,
    remember_dates,
    restore_dates,
    restore_snakemake_records,
    save_snakemake_records,
    stage_code,
)
from restyle.planning.rules import (
    conda_prefix,
    downloads_among,
    export_private_options,
    failures,
    forget_interrupted,
    one_of,
    stage,
    use_this_checkout,
    was_interrupted,
)
from restyle.planning.stored import shown_metrics, stored_plan, stored_scores
from restyle.planning.tables import (
    corpus_plan,
    judge_plan,
    load_printed,
    report_plan,
    study_plan,
    survey_inputs,
    survey_plans,
)
from restyle.planning.targets import PAPER_TABLES, asked_studies, narrow, studies_of
from restyle.storage.contents import BY_CONTENT, require_named_files
from restyle.storage.fingerprints import PACKAGE, fingerprint_of_files
from restyle.toolkit.files.configuration import check_corpora, load_experiment
from restyle.toolkit.files.importing import migrate_masks
from restyle.toolkit.success.planning import PredictionPlan, needed_files, needed_models, rated_name
from restyle.toolkit.success.predictions import fingerprint as success_fingerprint

# As a module from a remote repository, the workflow has no files beside it, and takes the package's.
ROOT = CHECKOUT if (CHECKOUT / "config").is_dir() else PACKAGE / "packaged"

use_this_checkout()
# A plan is millions of objects that all stay, so looking for garbage as often as usual only slows it.
gc.set_threshold(1_000_000)

if DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method:
    shell.prefix(conda_prefix())

try:
    EXPERIMENT = load_experiment(config, ROOT / "config")
    PRINTED = load_printed(ROOT / "config/printed.yaml")
    JOBS = Jobs(EXPERIMENT)
    PREDICTIONS = PredictionPlan(JOBS)
    PROVENANCE = Provenance(JOBS, PREDICTIONS.input_of)
    SURVEYS = survey_plans(EXPERIMENT, PRINTED)
    CLAIMS = claim_plan(JOBS, PRINTED)
    CORPORA, JUDGES = corpus_plan(EXPERIMENT, PRINTED), judge_plan(EXPERIMENT, PRINTED)
except RestyleError as error:
    raise WorkflowError(str(error)) from None

for warning in [*layer_warnings(config), *JOBS.warnings, *PREDICTIONS.warnings]:
    logger.warning(warning)

AT, SHARED = JOBS.layout, JOBS.shared
STORED = Layout(f"{EXPERIMENT.name}/stored")
DOWNLOADS = EXPERIMENT.downloads()
STUDIES = EXPERIMENT.studies
IMPORTED = [name for name in EXPERIMENT.datasets if EXPERIMENT.recipe(name).has_own_files()]
ENV = str(ROOT / "envs/restyle.yaml")
STARTED = time.time()
DATES, CODE, RECORDS = (Path(AT.file(name)) for name in (".dates", ".code", ".snakemake.tar"))

export_private_options(EXPERIMENT)

if workflow.is_main_process:
    restore_dates(DATES)
    restore_snakemake_records(RECORDS)
    if not workflow.dryrun:
        move_shared_jobs(JOBS)
        for name in IMPORTED:
            migrate_masks(Dataset(Path(AT.data(name))))
    for warning in code_warnings(CODE):
        logger.warning(warning)

# A job on a cluster reads this file again with its own output as the target, and so is told the studies.
os.environ.setdefault("RESTYLE_STUDIES", "null")


envvars:
    "RESTYLE_STUDIES",


@cache
def narrow_to_the_targets():
    """Leave out the judges that no target needs. Snakemake tells its targets only after reading the rules."""
    if workflow.is_main_process:
        given = workflow.dag_settings
        targets = [*given.targets, *given.forcerun, *given.until] if given.targets else []
        os.environ["RESTYLE_STUDIES"] = json.dumps(asked_studies(JOBS, targets))
    if asked := json.loads(os.environ["RESTYLE_STUDIES"]):
        narrow(PROVENANCE, asked)


def for_every_run(function):
    """Store the signature of a function that every run calls. Snakemake asks for it twice at each call."""
    function.__signature__ = inspect.signature(function)
    return function


AGREEMENT = [
    f"agreement{end}" for end in ("", "_content", "_systems", "_unrated") if PREDICTIONS.rated_targets
]


@for_every_run
def run_folder(wildcards):
    return AT.run(wildcards.run)


@for_every_run
def target_data(wildcards):
    return JOBS.test_data(wildcards.run)


def named(paths):
    return [f"{name}={path}" for name, path in paths.items()]


def shared_inputs(job, name):
    instance = SHARED.instances[job][name]
    require_named_files(instance.settings)
    return list(instance.reads.values())


def trained_folders():
    """List the models, judges and shared jobs whose settings and data are as they were."""
    folders = [*JOBS.trained_models(), *(row.folder for row in JUDGES.rows), *SHARED.at]
    return list(filter(PROVENANCE.can_be_kept, folders))


@for_every_run
def judges_of(wildcards):
    narrow_to_the_targets()
    return JOBS.judges(wildcards.run) | PREDICTIONS.input_of(wildcards.run)


def all_references(target, needed):
    """List the file with all of a target's references, if it is needed and there are any."""
    return [AT.all_references(target)] if needed and EXPERIMENT.datasets[target].all_references else []


@for_every_run
def references_option(wildcards):
    path = JOBS.scoring_inputs(wildcards.run).get("references")
    return [f"--all-references={path}"] if path else []


def ratings_files(wildcards):
    return downloads_among(EXPERIMENT.datasets[wildcards.target].ratings.parts())


def of_files(function):
    """Wrap an input function whose errors are about the user's files, and so need no traceback."""

    def checked(wildcards):
        try:
            return function(wildcards)
        except RestyleError as error:
            sys.exit(f"Error: {error}")

    return checked


def tracked(settings):
    """Build the `params` of a job whose settings may name the user's files.

    Snakemake reruns a job when a parameter changes, unless that is a function of `input`. So the command
    gets the files' paths, and a rerun depends on their contents.
    """
    return {
        "settings": settings_of(settings),
        "contents": lambda wildcards: settings(wildcards).model_dump_json(context=BY_CONTENT),
    }


def made_from(output):
    """Build the `params` by which a job runs again when its settings, data or code change, and which it records."""
    return {
        "made_from": for_every_run(lambda wildcards: str(PROVENANCE.present(output.format(**wildcards)))),
        "record": AT.made_from(output),
    }


def settings_of(settings):
    """Build the parameter with a job's settings. It takes `input`, so Snakemake leaves comparing to `made_from`."""
    return for_every_run(lambda wildcards, input: settings(wildcards).model_dump_json())


@cache
def plan_as_json(study):
    return study_plan(EXPERIMENT, study, PRINTED).model_dump_json()


def plan_of(wildcards):
    return plan_as_json(wildcards.study)


def run_folders(wildcards):
    return [AT.run(name) for name in JOBS.available(STUDIES[wildcards.study])]


def run_outputs(wildcards):
    return [f"{folder}/outputs.tsv" for folder in run_folders(wildcards)]


def score_files(study=None):
    return [AT.run(name, "scores.csv") for name in JOBS.available(study)]


def study_sections(name, at=AT):
    """List the files of a study's table with its figures, and of its table of departures."""
    study = STUDIES[name]
    figures = [path for kind in EXPERIMENT.figures(study) for path in at.figures(figure_name(name, kind))]
    found = {name: at.tables(name) + figures}
    if study.departures == "table":
        found[f"{name}_departures"] = at.tables(f"{name}_departures")
    return found


def study_files(*names, at=AT):
    return [path for name in names for files in study_sections(name, at).values() for path in files]


def in_the_papers():
    if names := studies_of(JOBS, PAPER_TABLES):
        return study_files(*names) + sample_files(*names)
    raise RestyleError(f"No study of {EXPERIMENT.name} has `in_paper: true`. Those of config/paper.yaml do.")


def sample_files(*names):
    """List the studies' tables of samples. They hold corpus text, so they are no part of the reference."""
    return [
        path
        for name in names
        if STUDIES[name].samples and JOBS.available(STUDIES[name])
        for path in AT.samples(name)
    ]


def sections():
    """List the files of each study, and of the other tables."""
    others = ["judges", "judges_corpora", *(["claims"] if CLAIMS.rows else []), *AGREEMENT]
    of_studies = {key: files for name in STUDIES for key, files in study_sections(name).items()}
    return of_studies | {name: AT.tables(name) for name in others}


def result_files():
    return [AT.file("scores.csv"), *(path for files in sections().values() for path in files)]


def shown_run():
    """Choose the run that the summary quotes: the first study's last method, with the most data."""
    study = next(iter(STUDIES.values()))
    runs = [run for run in EXPERIMENT.runs(study) if run.name in JOBS.available(study)]
    ranked = sorted(runs, key=lambda run: (run.method == runs[-1].method, run.fraction))
    return [AT.run(run.name) for run in ranked[-1:]]


def print_new_summary():
    path = Path(AT.file("summary.txt"))
    if path.is_file() and path.stat().st_mtime >= STARTED:
        print(path.read_text(encoding="utf-8"), flush=True)


def remember():
    # With --touch no command runs, so the records are written here.
    for job in workflow.dag.finished_jobs if workflow.touch else ():
        if "made_from" in job.params.keys():
            PROVENANCE.record(str(job.output[0]))
    remember_code(CODE)
    save_snakemake_records(RECORDS)
    remember_dates(DATES, [Path(AT.root), Path("resources")])


def check_own_corpora():
    """Check the corpora that are about to be imported, before any download or training."""
    waiting = [
        job.wildcards.dataset for job in workflow.dag.needrun_jobs() if "dataset" in job.wildcards.keys()
    ]
    try:
        check_corpora(EXPERIMENT, waiting)
    except RestyleError as error:
        raise WorkflowError(str(error)) from None


def explain_failures(logs):
    """Print why jobs failed. That happens at exit, after all that Snakemake has to say."""
    for path in [logs] if isinstance(logs, (str, Path)) else logs:
        if was_interrupted(Path(path)):
            for folder in (AT.file("logs"), "resources/logs"):
                forget_interrupted(Path(folder), STARTED)
        if causes := failures(Path(path)):
            atexit.register(print, f"\n{causes}", file=sys.stderr)
