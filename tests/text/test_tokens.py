import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.tokenize import NLTKWordTokenizer

from restyle.toolkit.text.tokens import in_tokens, sentences_in, tokens_of


@pytest.mark.parametrize(
    "sentence",
    [
        "I can't say it's bad, but they won't do (much).",
        'She said "never again"; we\'re gonna pay $1,200.50 at 9:30!',
        "Mr. O'Neil's well-known a/c cannot work... 50% off -- really?",
    ],
)
def test_english_gets_the_tokens_of_nltk(sentence):
    assert in_tokens(sentence).split() == NLTKWordTokenizer().tokenize(sentence)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("\u201cIt\u2019s fine\u2026\u201d", "`` It 's fine ... ''"),
        ("¿Qué tal? «Très bien», cafe\u0301.", "¿ Qué tal ? « Très bien » , café ."),
        ("AT&T (génial), bien,merci ! a.com/b #1 C++", "AT&T ( génial ) , bien , merci ! a.com/b #1 C++"),
        ("很好吃。", "很 好 吃 。"),
        ("खाना अच्छा है।", "खाना अच्छा है ।"),
        ("See https://a.example/b?c=1, ok👍🏽", "See https://a.example/b?c=1 , ok 👍🏽"),
        ("w/ _num_ toppings -lrb- x.y -rrb- .", "w/ _num_ toppings -lrb- x.y -rrb- ."),
    ],
)
def test_other_text(text, tokens):
    assert in_tokens(text) == tokens


@given(st.text())
def test_tokens_make_up_their_line(line):
    tokens = tokens_of(line)
    assert "".join(token.gap + token.text for token in tokens).rstrip() == line.rstrip()
    assert len(in_tokens(line).split()) == len(tokens)


def test_sentences_keep_their_closing_marks():
    line = 'Dr. Li left. "Why?!" Well... see menu.pdf (now.) 好。好'
    found = ["".join(token.gap + token.text for token in each) for each in sentences_in(tokens_of(line))]
    assert found == ["Dr. Li left.", ' "Why?!"', " Well... see menu.pdf (now.)", " 好。", "好"]


PARTS = [
    "can",
    "not",
    "gon",
    "na",
    "n't",
    "'s",
    "a.b.",
    "mr.",
    "...",
    "--",
    "''",
    '"',
    " ",
    "\t",
    "\x1c",
    "@",
]
PARTS += ["www.", ".com", "c", "++", "1", ",", "/", "<unk>", ".", "http://", "\u2019"]


@given(st.lists(st.sampled_from(PARTS), max_size=10).map("".join))
def test_a_line_in_tokens_has_the_forms_of_its_tokens(line):
    assert in_tokens(line) == " ".join(token.form for token in tokens_of(line))
