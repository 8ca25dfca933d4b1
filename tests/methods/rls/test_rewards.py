import math

import pytest
import torch
from helpers import CPU, batch_of

from restyle.data.tokens import END
from restyle.data.vocabulary import Vocabulary
from restyle.errors import RestyleError
from restyle.methods.base import Material
from restyle.methods.rls import GeneratorSettings, RlsSettings
from restyle.methods.rls.method import Episode, Rls
from restyle.methods.rls.pretraining import evaluator_check
from restyle.methods.rls.rewards import Rewards
from restyle.training.hardware import Hardware
from restyle.training.loop import train

OWN = """
calls = []

def length(sources, outputs, to):
    calls.append((outputs, to))
    return [len(output.split()) for output in outputs]

def starts_with_b(sources, outputs, to):
    return [output.startswith("b" if to == "positive" else "a") for output in outputs]

def too_few(sources, outputs, to):
    return [1]

def not_finite(sources, outputs, to):
    return [float("nan")] * len(outputs)
"""


@pytest.fixture
def own(tmp_path, monkeypatch):
    (tmp_path / "own_rewards.py").write_text(OWN)
    monkeypatch.syspath_prepend(tmp_path)
    module = __import__("own_rewards")
    module.calls.clear()
    return module


def rls(**parts):
    sizes = {"vectors": {"size": 2}, "discriminator": {"dropout": 0.5}}
    method = Rls(RlsSettings(rls=sizes | parts), Vocabulary(["a", "b"]), ("negative", "positive"))
    method.evaluator.vectors.copy_(torch.tensor([[0, 0], [3, 4]]))
    return method


def test_the_three_evaluators_by_hand():
    evaluator = rls().evaluator
    for discriminator, model in zip(evaluator.discriminators, evaluator.language_models, strict=True):
        discriminator.output.weight.data.zero_()
        discriminator.output.bias.data.fill_(math.log(3))
        model.output.weight.data.zero_()
        model.output.bias.data = torch.tensor([1, 1, 0.5, 0.125, 0.125, 0.25]).log()
    pair = ["a a"], ["a a b b"]
    assert evaluator.style(*pair, "positive") + evaluator.style(*pair, "negative") == pytest.approx(
        [0.75, 0.25]
    )
    # Half the mass moves by 5, and the input has two words.
    assert evaluator.semantic(*pair, "positive") == pytest.approx([-1.25])
    assert evaluator.fluency(*pair, "positive") == pytest.approx([-math.log(2) * (3 + 3 + 2 + 2 + 1) / 5])


def test_the_discriminator_scores_without_dropout_while_it_is_trained():
    evaluator = rls().evaluator.train()
    assert len(set(evaluator.style(["a"] * 8, ["a b"] * 8, "positive"))) == 1
    assert evaluator.discriminators[1].training


def test_an_own_reward_is_weighted_and_sees_each_pair_once(own):
    rewards = Rewards({"own_rewards:length": 2, "semantic": 1}, rls().evaluator, "positive")
    totals, means = rewards([("a", "a a"), ("a", "b"), ("a", "a a"), ("b", "b")], [("a", "b")])
    assert totals.tolist() == [4, 2 - 5, 4, 2, 2 - 5]
    assert means == {"reward_own_rewards:length": 1, "reward_semantic": -5}
    assert own.calls == [(["b", "a a", "b"], "positive")]


def test_a_reward_of_weight_zero_only_watches_the_references(own):
    rewards = Rewards({"own_rewards:length": 0, "semantic": 1}, rls().evaluator, "positive")
    totals, means = rewards([("a", "a")], [("a", "b b"), ("a", "b b")])
    assert (totals.tolist(), means["reward_own_rewards:length"]) == ([0, -5, -5], 2)
    assert own.calls == [(["b b"], "positive")]


@pytest.mark.parametrize(
    ("name", "message"),
    [("too_few", "for each of 2 outputs"), ("not_finite", "finite"), ("absent", "Cannot load the reward")],
)
def test_a_broken_reward_is_named(own, name, message):
    with pytest.raises(RestyleError, match=message) as error:
        Rewards({f"own_rewards:{name}": 1}, rls().evaluator, "positive")([("a", "a")], [("a", "b")])
    assert f"own_rewards:{name}" in str(error.value)


@pytest.mark.parametrize("to", [0, 1])
def test_the_adversarial_loss_is_equation_12_at_every_third_step(to):
    method = rls(adversarial={"every": 3}).eval()
    human = batch_of([4, 4, 5], [5], styles=[to, to])
    losses = [method.discriminate(to, Episode(step, None, human, [[5, 4, END], [END]])) for step in range(3)]
    assert losses[:2] == [None, None]
    d = method.evaluator.style([], ["b a", "", "a a b", "b"], method.styles[to])
    wanted = -(math.log(1 - d[0]) + math.log(1 - d[1]) + math.log(d[2]) + math.log(d[3])) / 2
    assert losses[2]["loss"].item() == pytest.approx(wanted, rel=1e-5)


def test_each_generator_learns_an_own_reward_alone(own):
    rewards = {"style": 0, "semantic": 0, "fluency": 0, "own_rewards:starts_with_b": 1}
    steps = {"steps": 15, "batch_size": 4, "rollouts": 8, "centre_first_word": True}
    method = rls(rewards=rewards, reinforce=steps | {"optimiser": {"learning_rate": 0.005}})
    method.settings = method.settings.model_copy(update={"beam_width": 1})
    for generator, wrong in zip(method.generators, (5, 4), strict=True):
        generator.output.bias.data[wrong] = 1
    assert [output[0] for output in method.transfer(["a b"] * 2, method.styles)] == ["b", "a"]
    material = Material([([4, 5], 0, 0), ([4, 5], 1, 0)], [], [], None, 0, selection_to=[None] * 2)
    train(method, [method.direction(material, to) for to in (0, 1)], Hardware(CPU, False), 0)
    assert [output[0] for output in method.transfer(["a b"] * 2, method.styles)] == ["a", "b"]


def test_rehearsal_adds_the_weighted_loss_of_copying_the_wanted_style():
    """The generator gives the same odds to the end symbol and "a", and to <unk>, which stands for "b"."""
    material, losses = Material([([4], 0, 0), ([4, 5], 1, 0)], [], [], None, 0, selection_to=[None] * 2), []
    for weight in (0, 2):
        torch.manual_seed(0)
        method = rls(reinforce={"batch_size": 1, "rehearsal": weight}).eval()
        generator = method.generators[1]
        generator.writable[5] = False
        for parameter in generator.output.parameters():
            parameter.data.zero_()
        phase = method.direction(material, 1)
        losses.append(phase.updates[0].loss(phase.draw(0))["loss"].item())
    assert losses[1] - losses[0] == pytest.approx(2 * math.log(3))


def test_the_authors_discriminator_has_the_squared_error_of_its_probability():
    discriminator = rls(discriminator={"squared_error": True}).evaluator.discriminator(0)
    discriminator.output.weight.data.zero_()
    discriminator.output.bias.data.fill_(math.log(3))
    loss = discriminator.losses(batch_of([4, 5], [5], [4], styles=[0, 1, 1]))["loss"]
    assert loss.item() == pytest.approx((0.75**2 + 2 * 0.25**2) / 3)


@pytest.mark.parametrize(("threshold", "chosen"), [(70, "b b b a"), (40, "b b a a"), (100, "b b b b")])
def test_pre_training_keeps_the_closest_generator_with_enough_style(monkeypatch, threshold, chosen):
    """The style score is 0.99 times the share of "b". If none is enough, the strongest is kept."""
    evaluator, ranks = rls().evaluator, {}
    monkeypatch.setattr(evaluator, "style", lambda _, outputs, to: [0.99 * o.count("b") / 4 for o in outputs])
    dev, settings = [("negative", "a a a a"), ("positive", "b")], GeneratorSettings(threshold=threshold)
    for output in ("a a a a", "b b a a", "b b b a", "b b b b"):
        check = evaluator_check(lambda *_, output=output: [output], dev, "positive", evaluator, settings)
        ranks[output] = check.measure().rank
    assert max(ranks, key=ranks.get) == chosen
