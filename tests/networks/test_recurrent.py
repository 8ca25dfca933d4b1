"""The networks of RLS and of its judges."""

import pytest
import torch
from helpers import CPU, batch_of

from restyle.data.batches import for_each, padded
from restyle.data.tokens import END, START, UNKNOWN
from restyle.methods.rls import DiscriminatorSettings
from restyle.methods.rls.generator import AttentionGenerator
from restyle.methods.rls.rewards import AttentionClassifier
from restyle.metrics.classifier_judge import LstmClassifier
from restyle.metrics.settings import LstmSettings
from restyle.networks.layers import LanguageModel
from restyle.networks.settings import LanguageModelSettings
from restyle.networks.softmax import TeacherForcing

SENTENCES = [[4, 5], [], [6, 7, 4, 5, 5], [7]]


@pytest.mark.parametrize(
    "make",
    [
        lambda: AttentionClassifier(8, 3, DiscriminatorSettings(size=4)),
        lambda: LstmClassifier(8, LstmSettings(size=4, embedding_size=3)),
        lambda: LanguageModel(8, 3, LanguageModelSettings(size=4)),
    ],
)
def test_padding_changes_no_score(make):
    network = make().eval()
    alone = [for_each(network, [sentence])[0] for sentence in SENTENCES]
    assert for_each(network, SENTENCES) == pytest.approx(alone, abs=1e-5)
    assert len(set(alone)) == len(alone)


@torch.no_grad()
def test_the_language_model_predicts_the_next_word_through_both_layers():
    model, total, state = LanguageModel(8, 3, LanguageModelSettings(size=4)).eval(), 0, None
    for previous, wanted in ((START, 6), (6, 4), (4, END)):
        _, state = model.layers(model.embedding(torch.tensor([[previous]])), state)
        total += model.output(state[1, 0])[END:].log_softmax(0)[wanted - END]
    assert model.log_probabilities([[6, 4]]) == pytest.approx([float(total)], abs=1e-5)


@torch.no_grad()
def test_the_generator_follows_equations_1_to_5():
    generator, source, output = AttentionGenerator(8, 3, 4), [4, UNKNOWN], [6, 5, END]
    encoded, state = generator.encoder(generator.encoder_embedding(torch.tensor(source)))
    wanted = []
    for previous, word in zip([START, *output], output, strict=False):
        _, state = generator.decoder(generator.decoder_embedding(torch.tensor([previous])), state)
        alpha = torch.stack([state[0] @ generator.attention.weight @ each for each in encoded]).softmax(0)
        attended = (generator.combine.weight @ torch.cat([alpha @ encoded, state[0]])).tanh()
        wanted.append(generator.output(attended)[END:].log_softmax(0)[word - END])

    memory = generator.encode(batch_of([7, 7, 6, 5], source))
    forced, _ = generator.force(memory, TeacherForcing.of(padded([[4, 4, 4, 4], output]), CPU))
    torch.testing.assert_close(forced[1], torch.tensor([*wanted, 0]))
    step, state = generator.stepper(memory), generator.first_state(memory)
    for previous, word, each in zip([START, *output], output, wanted, strict=False):
        logits, state = step(torch.tensor([previous] * 2), state)
        torch.testing.assert_close(logits[1].log_softmax(0)[word], each)


def test_the_generator_writes_only_its_own_words_and_the_unknown_word_only_for_one():
    generator = AttentionGenerator(7, 3, 4)
    generator.writable[5] = False
    memory = generator.encode(batch_of([5, UNKNOWN], [5]))
    logits, _ = generator.stepper(memory)(torch.tensor([START] * 2), generator.first_state(memory))
    assert [row.isfinite().nonzero()[:, 0].tolist() for row in logits] == [[END, UNKNOWN, 4, 6], [END, 4, 6]]


@torch.no_grad()
def test_the_authors_generator_projects_its_word_vectors_and_has_no_tanh():
    generator = AttentionGenerator(8, 6, 4, linear=True)
    assert (generator.encoder.input_size, generator.decoder.input_size) == (4, 4)
    generator.output.bias.zero_()
    memory = generator.encode(batch_of([4, UNKNOWN]))
    step, arguments = generator.stepper(memory), (torch.tensor([START]), generator.first_state(memory))
    logits = step(*arguments)[0]
    generator.combine.weight *= 100
    torch.testing.assert_close(step(*arguments)[0], 100 * logits, rtol=1e-4, atol=1e-4)
