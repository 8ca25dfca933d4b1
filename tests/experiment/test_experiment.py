import pytest
from grammar import write_experiment
from helpers import load_experiment, shipped

from restyle.errors import RestyleError
from restyle.experiment.loading import layer_warnings
from restyle.experiment.run import Run
from restyle.installed import PRETRAINED
from restyle.planning.jobs import Jobs
from restyle.settings import merge
from restyle.toolkit.success.planning import PredictionPlan, needed_files, needed_models

BASE = {
    "name": "x",
    "methods": ["controlgen", "dast"],
    "sources": ["imdb"],
    "targets": ["yelp"],
    "fractions": [0.01, 1],
    "studies": {"main": {"title": "Main"}},
}


def names(**changes):
    return [run.name for run in load_experiment(merge(BASE, changes)).runs()]


def test_a_method_without_a_source_is_not_repeated_for_each_source():
    assert names(sources=["imdb", "products"], fractions=[0.005]) == [
        "controlgen_yelp_0.5pct_seed1",
        "dast_imdb_yelp_0.5pct_seed1",
        "dast_products_yelp_0.5pct_seed1",
    ]


def test_an_added_value_gives_every_combination_less_the_exclusions():
    changes = {
        "seeds": [1, 2, 3],
        "targets": ["yelp", "products"],
        "variants": ["", "light"],
        "overrides": [{"when": {"variant": "light"}, "set": {"style": {"weight": 0.1}}}],
    }
    assert len(set(names(**changes))) == 2 * 2 * 2 * 2 * 3
    assert len(names(**changes, exclude=[{"method": "dast", "seed": [2, 3]}])) == 48 - 16


def test_studies_share_runs():
    assert names(studies={"small": {"title": "Small", "fractions": [0.01]}}) == names()


def test_a_study_has_the_runs_of_each_of_its_groups():
    groups = [{"methods": ["controlgen"]}, {"methods": ["dast"], "sources": ["yahoo"], "fractions": [0.1]}]
    assert names(studies={"main": {"fractions": [1], "groups": groups}}) == [
        "controlgen_yelp_100pct_seed1",
        "dast_yahoo_yelp_10pct_seed1",
    ]


def test_a_sweep_has_a_variant_for_each_combination_and_no_judge_that_it_does_not_show():
    sweep = {"style.weight": [0.5, "auto"], "network.tie_embeddings": [True], "style.steps": [7]}
    study = {"title": "Sweep", "methods": ["dast"], "fractions": [1], "metrics": ["s_acc"], "sweep": sweep}
    jobs = Jobs(load_experiment(BASE | {"studies": {"main": study}}))
    first, second = jobs.experiment.runs()
    assert (
        first.name == "dast+style.weight=0.5+network.tie_embeddings=true+style.steps=7_imdb_yelp_100pct_seed1"
    )
    found = [jobs.experiment.settings(run) for run in (first, second)]
    assert [(each.style.weight, each.style.steps, each.network.tie_embeddings) for each in found] == [
        (0.5, 7, True),
        ("auto", 7, True),
    ]
    assert list(jobs.judges(first.name)) == ["style"]


@pytest.mark.parametrize(
    ("classifier", "folders"),
    [
        ({}, 2),
        ({"embedding_size": 8, "widths": [1], "filters": 4, "steps": 5, "batch_size": 4, "optimiser": {}}, 1),
    ],
)
def test_methods_share_a_classifier_just_if_its_settings_agree_whatever_their_defaults(classifier, folders):
    changes = {"methods": ["controlgen", "smae"], "fractions": [1], "training": {"classifier": classifier}}
    inputs = Jobs(load_experiment(BASE | changes)).shared.inputs.values()
    assert len({each["target_classifier"] for each in inputs}) == folders


def test_a_users_data_set_owes_nothing_to_the_registrys_of_the_same_name():
    own = {
        "label": "Mine",
        "styles": ["a", "b"],
        "pools": {"all": {"parts": [{"path": "x"}]}},
        "dev": 2,
        "test": 2,
    }
    experiment = load_experiment(BASE | {"datasets": {"amazon": own}})
    assert (experiment.recipe("amazon").files(), experiment.datasets["amazon"].paper_size) == (["x"], None)


def test_later_overrides_win_and_touch_only_their_runs():
    overrides = [
        {"when": {"method": "dast"}, "set": {"style": {"weight": 2, "steps": 7}}},
        {"when": {"fraction": 1}, "set": {"style": {"weight": 3}}},
    ]
    experiment = load_experiment(BASE | {"overrides": overrides})
    found = {(run.method, run.fraction): experiment.settings(run).style for run in experiment.runs()}
    assert {key: (style.weight, style.steps) for key, style in found.items()} == {
        ("controlgen", 0.01): (1, 28350),
        ("dast", 0.01): (2, 7),
        ("controlgen", 1): (3, 28350),
        ("dast", 1): (3, 7),
    }


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"fraction": [1]}, "fraction: unknown key"),
        ({"fractions": [10]}, r"fractions\.0: .*less than or equal to 1 \(got 10\)"),
        ({"methods": ["dats"]}, "methods: 'dats' is not one of 'controlgen'"),
        ({"targets": ["yepl"]}, "targets: 'yepl'"),
        ({"sources": []}, "dast needs a source"),
        ({"sources": ["yelp"], "methods": ["dast"]}, "plans no run: yelp cannot be its own source"),
        ({"exclude": [{"target": "yelp"}]}, "plans no run: `exclude`"),
        ({"variants": ["light"]}, "variants: 'light'"),
        ({"exclude": [{"method": "dats"}]}, "'dats'"),
        ({"studies": {"main": {"groups": [{"targets": ["yepl"]}]}}}, "targets: 'yepl'"),
        ({"studies": {"main": {"directions": ["formal"]}}}, "directions: 'formal'"),
        ({"studies": {"main": {"sweep": {"style.wait": [1]}}}}, r"style\.wait: unknown key"),
        ({"studies": {"main": {"sweep": {"stile.weight": [1]}}}}, r"main\.sweep: .*stile: unknown key"),
        ({"studies": {"main": {"sweep": {"precision": ["../x"]}}}}, r"sweep\.precision"),
        ({"studies": {"main": {"sweep": {"beam_width": [2]}, "variants": [""]}}}, "either `sweep` or"),
        ({"stand_ins": {"enron": "mail"}}, "stand_ins: 'mail'"),
        ({"training": {"pair_weight": 1}}, "is not parallel"),
        ({"surveys": {"a": {"title": "A", "kind": "preference", "system": {}}}}, "needs `against`"),
        ({"name": "a b; rm"}, "name: "),
        ({"name": "reference"}, "committed results"),
        ({"studies": {"main": {"metrics": ["blue"]}}}, r"studies\.main\.metrics\.0"),
        ({"data": {"yelp": {"pool": "big"}}}, r"data\.yelp\.pool: 'big'"),
        ({"training": {"network": {"droput": 0.1}}}, r"network\.droput: unknown key"),
        ({"training": {"network": {"dropout": 1.5}}}, r"network\.dropout"),
        ({"training": {"batch_size": 30}}, "batch_size: 30 cannot be split"),
        ({"overrides": [{"when": {"seed": 9}, "set": {"stile": {}}}]}, "stile: unknown key"),
        ({"overrides": [{"when": {"method": "dast"}, "set": {"rls": {}}}]}, "rls: unknown key for dast"),
        ({"methods": ["rls"], "training": {"rls": {"rewards": {"stile": 1}}}}, "'stile' is neither style"),
    ],
)
def test_a_bad_setting_is_named(changes, message):
    with pytest.raises(RestyleError, match=message):
        load_experiment(merge(BASE, changes))


def test_a_method_that_is_left_without_a_run_and_an_experiment_without_settings_are_warned_of():
    assert Jobs(load_experiment(BASE | {"sources": ["yelp"]})).warnings == [
        "yelp cannot be its own source, so dast cannot be trained on it. Name another under `sources`."
    ]
    assert "each run has its paper's sizes" in layer_warnings(BASE)[0]
    assert layer_warnings(shipped("paper")) == []


def test_a_method_takes_the_training_keys_that_it_has():
    training = {"style": {"weight": 2}, "mds": {"weight": 3}, "beam_width": 4}
    experiment = load_experiment(BASE | {"methods": ["dast", "mds"], "fractions": [1], "training": training})
    dast, mds = map(experiment.settings, experiment.runs())
    assert (dast.style.weight, dast.beam_width, mds.mds.weight, mds.beam_width) == (2, 4, 3, 4)


@pytest.mark.parametrize("name", ["paper", "gpu"])
def test_the_dast_papers_methods_have_its_sizes(name):
    experiment = load_experiment(shipped(name))
    for run in experiment.runs(experiment.studies["main"]):
        if run.method not in ("controlgen", "finetune", "dast-c", "dast"):
            continue
        network = experiment.settings(run).network
        assert (network.content_size, network.style_size, network.domain_size) == (500, 150, 50)


def test_the_paper_configuration_departs_only_in_its_word_vectors():
    experiment = load_experiment(shipped("paper"))
    # The grid: ten methods and ten ablations, four targets and six fractions. Besides: the RLS paper's three
    # methods and five ablations on Shen et al.'s split, the three on Enron, four runs on the Bible, and three
    # other sources.
    assert len(experiment.runs()) == (20 * 4 * 6 + 8 + 3 + 4 + 3) * 3
    formality, others = set(), set()
    for run in experiment.runs():
        if not run.variant:
            found = formality if run.target == "enron-open-all" else others
            found.update(experiment.settings(run).departures())
    assert others == {"word vectors from the run's own text (paper: started from Wikipedia)"}
    # The RLS paper's runs on formality have their authors' epochs, which are fewer steps than on Yelp.
    assert formality == others | {
        "up to 16000 steps (authors: about 83000 on Yelp)",
        "up to 24000 steps (authors: about 104000 on Yelp)",
        "up to 6400 + 3200 steps a direction (authors: about 14000 + 14000 on Yelp)",
    }


@pytest.mark.parametrize(("fraction", "name"), [(0.001, "0.1"), (0.07, "7"), (1, "100"), (0.1, "10")])
def test_fractions_are_named_without_rounding_noise(fraction, name):
    assert Run(method="m", target="t", fraction=fraction).name == f"m_t_{name}pct"


@pytest.mark.parametrize("name", ["cpu", "paper"])
def test_the_studies_keep_their_variants_under_a_users_overrides(name):
    overrides = [
        {"when": {"variant": "exact"}, "set": {"precision": "fp32"}},
        {"when": {"variant": "no-domain-vectors"}, "set": {"batch_size": 8}},
    ]
    experiment = load_experiment(shipped(name) | {"overrides": overrides})
    settings = {run.variant: experiment.settings(run) for run in experiment.runs() if run.method == "dast"}
    assert not settings["neither"].domain_vectors
    assert (settings["no-domain-vectors"].domain_vectors, settings["no-domain-vectors"].batch_size) == (
        False,
        8,
    )


def test_a_variant_keeps_its_settings_whatever_the_overrides_are():
    overrides = [
        {"when": {"variant": "50-passes"}, "set": {"style": {"steps": 7}}},
        {"when": {}, "set": {"style": {"steps": 9}}},
    ]
    experiment = load_experiment(shipped("cpu") | {"overrides": overrides})
    runs = [run for run in experiment.runs(experiment.studies["schedules"]) if run.method == "dast"]
    steps = [(each.reconstruction.steps, each.style.steps) for each in map(experiment.settings, runs)]
    assert steps == [(434, 260), (2169, 7), (5000, 9), (8675, 5200)]


def test_variants_that_are_one_and_the_same_run_are_named(tmp_path):
    changes = {"variants": ["", "light"], "variant_settings": {"light": {"domain_vectors": False}}}
    experiment = load_experiment(write_experiment(tmp_path, **changes))
    assert Jobs(experiment).warnings == [
        "For controlgen, the variants '' and 'light' have the same settings."
    ]


@pytest.mark.parametrize("name", ["claims", "agreement", "judges"])
def test_a_study_may_not_take_the_name_of_another_table(tmp_path, name):
    with pytest.raises(RestyleError, match=f"`{name}` is a target of the workflow already"):
        load_experiment(write_experiment(tmp_path, studies={name: {"title": "Mine"}}))


def test_fetching_all_takes_the_corpora_the_released_outputs_and_the_pretrained_models():
    jobs = Jobs(load_experiment(shipped("cpu")))
    files, models = set(needed_files(jobs)), needed_models(jobs, PredictionPlan(jobs))
    assert files <= jobs.experiment.downloads().keys()
    yelp = jobs.experiment.datasets["yelp"]
    for part in (
        *jobs.experiment.pool("imdb").parts,
        *yelp.published[0].parts,
        *yelp.all_references,
        yelp.ratings.part,
    ):
        assert str(part.location) in files
    names = {model.partition("@")[0] for model in models}
    assert ({"facebook/bart-base", "openai-community/gpt2"} <= names) == PRETRAINED.installed()
