"""The DAST family's recipe in each shipped configuration."""

from dataclasses import replace

import pytest
import torch
from helpers import CPU, load_experiment, shipped

from restyle.data.batches import SOURCE, TARGET
from restyle.data.vocabulary import Vocabulary
from restyle.experiment.run import Run
from restyle.methods import registration, store
from restyle.methods.base import Material
from restyle.settings import merge
from restyle.training.hardware import Hardware
from restyle.training.loop import stepper, train, unfreeze
from restyle.training.phase import Validation

FAMILY = ["controlgen", "finetune", "dast-c", "dast"]


@pytest.fixture(scope="module")
def paper():
    return load_experiment(shipped("paper"))


def run_of(method, target="yelp", fraction=0.01):
    source = "imdb" if registration(method).uses_source else ""
    return Run(method=method, source=source, target=target, fraction=fraction, seed=1)


def method_of(name, settings):
    """On a few made-up sentences of each style and domain."""
    method = store.build(name, settings, Vocabulary(list("abcdef")), ("negative", "positive"))
    target, source = ([([4, 5, 6], 0, domain), ([7, 8], 1, domain)] for domain in (TARGET, SOURCE))
    return method, Material(target, source, [], Validation(list, 1), 0)


def phases_of(name, settings):
    method, material = method_of(name, settings)
    return method, list(method.phases(material))


@pytest.mark.parametrize(
    ("method", "target", "fraction", "steps", "weight"),
    [
        ("controlgen", "yelp", 0.01, 56_700, 1),
        ("dast", "yelp", 0.01, 56_700, 0.1),
        ("dast", "yelp", 0.05, 56_700, 1),
        ("dast", "yelp", 1, 83_140, 1),
        ("dast", "amazon", 0.01, 56_700, 1),
        ("finetune", "amazon", 1, 86_600, 10),
        ("dast-c", "amazon", 1, 86_600, 15),
    ],
)
def test_the_paper_configuration_has_the_figures_of_the_authors_runs(
    paper, method, target, fraction, steps, weight
):
    settings = paper.settings(run_of(method, target, fraction))
    assert settings.reconstruction.steps + settings.style.steps == steps
    assert (settings.style.weight, settings.style.soft, settings.style.temperature) == (weight, True, 0.1)
    assert (settings.vocabulary.min_count, settings.vocabulary.whole_pool) == (2, True)
    assert (settings.reconstruction.optimiser.clip, settings.style.optimiser.clip) == (None, 30)


def test_the_gpu_configuration_is_a_slice_of_the_papers(paper):
    gpu = load_experiment(shipped("gpu"))
    assert gpu.runs() == [*map(run_of, FAMILY), run_of("dast").model_copy(update={"variant": "neither"})]
    assert [gpu.settings(run) for run in gpu.runs()] == [paper.settings(run) for run in gpu.runs()]
    assert gpu.judges == paper.judges


@pytest.mark.parametrize("name", FAMILY)
def test_a_step_with_the_paper_configurations_own_settings_lowers_the_loss(paper, name):
    method, phases = phases_of(name, paper.settings(run_of(name)))
    unfreeze(method, phases[-1])
    assert len(phases[-1].draw(0).rows(TARGET)) == 128
    losses = []
    for step in (1, 2):
        torch.manual_seed(0)
        losses.append(stepper(phases[-1], Hardware(CPU, False))(step, phases[-1].draw(step - 1)))
    assert losses[0]["style"] > 0
    assert losses[1]["loss"] < losses[0]["loss"]


def test_the_authors_first_weights_have_tensorflows_bounds(paper):
    """Glorot's bound is the root of 6 / (fan in + fan out), and a vector's fans are both its length."""
    method, _ = phases_of("dast", paper.settings(run_of("dast")))
    classifier, (from_input, from_state, bias, _) = (
        method.classifier("target"),
        method.network.decoder.weights(),
    )
    for weights, bound in [
        (torch.cat([from_input, from_state], 1)[:1400], (6 / (800 + 1400)) ** 0.5),
        (torch.cat([from_input, from_state], 1)[1400:], (6 / (800 + 700)) ** 0.5),
        (method.style_vectors[0], (3 / 150) ** 0.5),
        (method.style_vectors[1] - method.style_vectors[0], (6 / 151) ** 0.5),
        (classifier.embedding.weight, 0.5),
        (classifier.convolutions[2].weight, (6 / (300 + 300 * 128)) ** 0.5),
    ]:
        assert 0.9 * bound < weights.abs().max() <= 1.0001 * bound
    assert bias.tolist() == [1] * 1400 + [0] * 700


def briefly(settings, **style):
    small = {"embedding_size": 4, "content_size": 6, "style_size": 3, "domain_size": 2}
    changes = {
        "network": small,
        "batch_size": 4,
        "reconstruction": {"steps": 3},
        "style": {"steps": 2, **style},
    }
    return type(settings).parse(merge(settings.model_dump(), changes), "settings")


@pytest.mark.parametrize(("keep_moments", "steps"), [(True, 5), (False, 2)])
def test_one_adam_serves_both_phases(paper, keep_moments, steps):
    method, material = method_of("dast", briefly(paper.settings(run_of("dast")), keep_moments=keep_moments))
    seen = []
    phases = (seen.append(phase) or replace(phase, check=None) for phase in method.phases(material))
    train(method, phases, Hardware(CPU, False), 0)
    assert {each["step"].item() for each in seen[-1].updates[0].optimiser.state.values()} == {steps}


@pytest.mark.parametrize("dropout", [True, False])
def test_the_frozen_classifier_may_keep_its_dropout(paper, dropout):
    method, phases = phases_of("dast", briefly(paper.settings(run_of("dast")), classifier_dropout=dropout))
    unfreeze(method, phases[-1])
    classifier, batch = method.classifier("source"), phases[-1].draw(0)
    assert torch.equal(classifier(batch), classifier(batch)) != dropout
    assert not any(each.requires_grad for each in classifier.parameters())


def test_in_the_cpu_configuration_the_family_has_one_recipe_at_every_fraction():
    cpu = load_experiment(shipped("cpu"))
    runs = [run for run in cpu.runs() if run.method in FAMILY and run.target == "yelp" and not run.variant]
    assert len({(run.method, run.fraction) for run in runs}) == 4 * 6
    recipes = set()
    for run in runs:
        settings = cpu.settings(run)
        on_target = [phase for phase in phases_of(run.method, settings)[1] if "source" not in phase.name]
        read = sum(phase.steps * len(phase.draw(0).rows(TARGET)) for phase in on_target)
        parts = ("network", "classifier", "reconstruction", "style", "selection")
        recipes.add((read, *(getattr(settings, part) for part in parts)))
    [(read, *_, selection)] = recipes
    assert (read, selection.threshold) == (512_000, 90)
    for override in cpu.overrides:
        if override.when.fraction is not None:
            assert not any(override.when(run) for run in cpu.runs() if run.method in FAMILY)


def test_the_study_of_samplers_has_the_papers_own(paper):
    cpu = load_experiment(shipped("cpu"))
    runs = [run for run in cpu.runs() if run.variant.startswith("soft-samples")]
    assert {run.method for run in runs} == {"controlgen", "dast"}
    sampler = {"soft", "greedy", "temperature", "weight"}
    for run in runs:
        ours, theirs = cpu.settings(run).style, paper.settings(run.model_copy(update={"variant": ""})).style
        assert ours.model_dump(include=sampler) == theirs.model_dump(include=sampler)
