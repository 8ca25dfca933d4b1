"""Documents through a model that swaps one word: the prose changes, and nothing else does."""

import io
import json

import pytest
from helpers import ROOT
from hypothesis import given
from hypothesis import strategies as st
from stubs import KNOWN, rewritten, stub, swapping, transfer
from tqdm import tqdm

from restyle.errors import RestyleError
from restyle.methods.text import Proposal
from restyle.toolkit.text.documents import OpenBlocks, in_whole_lines, passages_of

CASES = ROOT / "tests/cases"
BOTH_KINDS = pytest.mark.parametrize("as_written", [False, True])


@BOTH_KINDS
def test_only_the_prose_of_a_document_changes_and_a_wrapped_sentence_is_read_whole(as_written):
    read = []
    method = stub(lambda text: read.append(text.lower()) or swapping(text), KNOWN, as_written)
    wanted = (CASES / "document.md").read_text()
    for start in ("The soup was", "\nThe tea was", "The cake was", "The bread was"):
        wanted = wanted.replace(f"{start} great", f"{start} awful", 1)
    assert transfer(CASES / "document.md", method=method) == wanted
    assert any("was not friendly or helpful" in each for each in read)
    assert transfer(method=method, stdin=(CASES / "document.md").read_bytes()) == wanted


@BOTH_KINDS
def test_what_must_not_change_comes_back(as_written):
    def rough(text):
        for old, new in {
            "five": "six",
            "best": "worst",
            "BEST": "WORST",
            "super": "bad",
            "la ": "a ",
        }.items():
            text = text.replace(old, new) if old != "five" or not as_written else text
        return swapping(text).replace("%", "").replace("$", "").replace(":", "")

    lines = (CASES / "keep.txt").read_text().splitlines()
    wanted = [line.replace("was great", "was awful") for line in lines]
    found = transfer(CASES / "keep.txt", "--json", method=stub(rough, KNOWN, as_written))
    found = list(map(json.loads, found.splitlines()))
    assert [each["output"] for each in found] == wanted
    assert [each["reason"] for each in found] == [None] * 6 + ["another language"] * 2


@pytest.mark.parametrize(
    ("line", "wanted"),
    [
        ("The soup was REALLY GREAT today.", "The soup was REALLY AWFUL today."),
        ("THE SOUP WAS GREAT.", "THE SOUP WAS AWFUL."),
        ("The soup at GREAT was great.", "The soup at GREAT was awful."),
        ("GREAT FOODS was great.", "GREAT FOODS was awful."),
        ("'The soup was great.'", "'The soup was awful.'"),
        ("It's great, and the cooks' tea's great.", "It's awful, and the cooks' tea's awful."),
        ("The \u2018great soup\u2019 was great:-)", "The \u2018great soup\u2019 was awful:-)"),
        ("The soup was great, %(great)s, 100%.", "The soup was awful, %(great)s, 100%."),
        ("GREAT WALL, it was great\\!", "GREAT WALL, it was awful\\!"),
        (
            "It was great ($$) and so great ($$$), $great + x$.",
            "It was awful ($$) and so awful ($$$), $great + x$.",
        ),
        ("[great] soup was great[^great].", "[great] soup was awful[^great]."),
    ],
)
def test_stress_and_apostrophes_are_told_from_names_and_quotations(line, wanted):
    assert rewritten(stub(swapping, KNOWN, as_written=True), line).output == wanted


def test_a_row_of_tildes_is_a_rule_unless_it_names_a_language():
    lines = [
        "~~~",
        "Great",
        "~~~~~~~~",
        "Great",
        "~~~~~ end of it",
        "Great",
        "~~~sh",
        "great",
        "",
        "~~~",
        "Great",
    ]
    wanted = [line.replace("Great", "Awful") for line in lines]
    found = transfer(stdin="\n".join(lines).encode()).splitlines()
    assert found == wanted


@pytest.mark.parametrize(
    ("line", "model", "options", "reason"),
    [
        ("---", swapping, {}, "no prose"),
        ("`great`", swapping, {}, "no prose"),
        ("Zxqv wrrp.", swapping, {}, "unknown words"),
        ("The tea was great.", swapping, {}, "no style to change"),
        ("The soup was cold.", swapping, {}, "no rewrite found"),
        (
            "The soup was great.",
            lambda text: f"{text} {'and so on ' * 9}",
            {"min_confidence": 1},
            "low confidence",
        ),
        ("The five was great.", lambda text: text.replace("five", "six"), {}, "protected text"),
        ("The **great** [soup](a.de) was.", lambda text: text.replace("great ", ""), {}, "markup"),
        ("The soup was great.", swapping, {}, None),
    ],
)
def test_a_line_that_is_left_alone_says_why(line, model, options, reason):
    method = stub(lambda text: [Proposal(model(text), 0.5)], KNOWN, wanted=lambda text: "tea" not in text)
    assert rewritten(method, line, **options).reason == reason


@pytest.mark.parametrize(
    ("line", "written", "wanted", "protected"),
    [
        ("the soup was great at 5", "The soup was awful at 6.", "The soup was awful at 5.", ["5"]),
        ("the soup at Lola was great", "The soup at was awful.", "The soup at Lola was awful.", ["Lola"]),
        ("the soup was great", "The 2 soup was awful.", "The soup was awful.", ["2"]),
        ("the soup was (so) great", "The soup was so awful.", "The soup was (so) awful", ["(", ")"]),
        ("the soup was great at 5", "The soup was awful at 5.", "The soup was awful at 5.", []),
    ],
)
def test_a_protected_word_is_named_and_costs_a_model_of_pairs_no_other_edit(line, written, wanted, protected):
    method = stub(lambda text: written, KNOWN, as_written=True)
    method.as_written = True
    alone = rewritten(method, line)
    assert (alone.output, alone.protected) == (line if protected else wanted, protected)
    method.edits_stand_alone = True
    mended = rewritten(method, line)
    assert (mended.output, mended.protected) == (wanted, protected)


@pytest.mark.parametrize(("name", "flags"), [("a.txt", []), ("a.md", []), ("a.csv", ["--column", "text"])])
def test_a_long_file_shows_its_progress_in_a_terminal_alone(tmp_path, monkeypatch, name, flags):
    bars = []

    def in_a_terminal(disable, **options):
        assert disable
        bars.append(tqdm(**options | {"delay": 0, "mininterval": 0, "miniters": 1}, file=io.StringIO()))
        return bars[-1]

    (tmp_path / name).write_text("text\n\n" + "The soup was great.\n\n" * 50)
    plain = transfer(tmp_path / name, *flags)
    monkeypatch.setattr("restyle.toolkit.api.transfer.tqdm", in_a_terminal)
    assert transfer(tmp_path / name, *flags) == plain
    assert bars[0].n == bars[0].total > 50


def test_a_model_of_tokens_names_the_protected_word_too():
    method = stub(lambda text: text.replace("five", "six"), KNOWN)
    assert rewritten(method, "The Five was great.").protected == []
    assert rewritten(method, "The five was great.").protected == ["five"]


def test_json_has_an_object_for_each_line_of_a_wrapped_paragraph(tmp_path):
    (tmp_path / "a.md").write_text("> The soup\n> was great.\n\n    great\n")
    found = list(map(json.loads, transfer(tmp_path / "a.md", "--json").splitlines()))
    assert [each["output"] for each in found] == ["> The soup", "> was awful.", "", "    great"]
    assert found[1]["edits"] == [{"start": 6, "end": 11, "old": "great", "new": "awful"}]


# In these, @ stands for a word of prose that is to change.
INLINE = [
    "@",
    "**@**",
    "_very @_",
    "[@](great.html 'great')",
    "`great`",
    "<i title='great'>@</i>",
    "![great](a.png)",
]
PARAGRAPH = st.lists(st.sampled_from(INLINE), min_size=1, max_size=3).map(
    lambda parts: f"The soup was {' and '.join(parts)}."
)
CODE = [
    '```python title="great.py"\n# The soup was great.\n\n~~~\n```',
    "````\n```\nThe soup was great.\n```\n````",
    "~~~sh\nThe soup was great.\n~~~",
    "<script>\n// The soup was great.\n\nif (a<b) great()\n</script>",
    "<div><pre>\nThe soup was great.\n\nThe soup was great.\n</pre></div>",
    "<!--\nThe soup was great.\n\nThe soup was great.\n-->",
    '<img src="a.png"\n  alt="The soup was great."\n/>',
    "[great]: great.html",
    "***",
    "\\[\ngreat\n- great\n\\]",
    "$$\ngreat\n=\ngreat\n$$",
    "\\begin{align*}\ngreat \\\\[2pt]\n\ngreat\n\\end{align*}",
]
LEAF = st.one_of(
    PARAGRAPH,
    PARAGRAPH.map(lambda text: text.replace(" was ", "\nwas ")),
    PARAGRAPH.map("## {}".format),
    PARAGRAPH.map("<p>{}</p>".format),
    PARAGRAPH.map("| {} | 2 |\n|---|--:|\n| @ | `great` |".format),
    PARAGRAPH.map("<b>So</b> `<code>` and <svg/> <style-guide> it. {}".format),
    st.sampled_from(CODE),
)


def nested(block, marker):
    indent = marker if marker == "> " else " " * len(marker)
    return marker + block.replace("\n", f"\n{indent}")


BLOCKS = st.lists(
    LEAF | st.builds(nested, LEAF, st.sampled_from(["> ", "- ", "1. "])), min_size=1, max_size=5
)


@given(BLOCKS, st.sampled_from(["\n", "\r\n"]), st.sampled_from(["", "\n"]), st.booleans())
def test_all_that_is_not_prose_comes_back_byte_for_byte(tmp_path_factory, blocks, newline, end, as_written):
    template = ("\ufeff---\n# So\nthe-title: great\n---\n" + "\n\n".join(blocks) + end).replace("\n", newline)
    path = tmp_path_factory.mktemp("document") / "a.md"
    path.write_bytes(template.replace("@", "great").encode())
    assert transfer(path, method=stub(swapping, KNOWN, as_written)) == template.replace("@", "awful")


@given(BLOCKS)
def test_a_pipe_gets_the_same_line_for_line(blocks):
    template = "\n\n".join(blocks) + "\n"
    assert transfer(stdin=template.replace("@", "great").encode()) == template.replace("@", "awful")


@given(st.text("ab \t\n\r*_`~[]()<>!#|\\-:$1."), st.booleans())
def test_the_passages_of_any_text_make_it_up(text, markdown):
    groups = in_whole_lines(passages_of(text, markdown))
    assert "".join(each.restore(each.plain) for group in groups for each in group) == text


@pytest.mark.parametrize(
    ("output", "wanted"),
    [
        ("It was good.", "> It was\n> good."),
        ("It was not bad.", "> It was not\n> bad."),
        ("Good.", "> It was not\n> **good**."),
    ],
)
def test_a_wrapped_paragraph_keeps_its_lines(output, wanted):
    opening, passage = passages_of("> It was not\n> **good**.", markdown=True)
    assert (opening.divider + passage.restore(output)).replace("*", "") == wanted.replace("*", "")


def test_a_new_line_does_not_come_to_start_a_list():
    [passage] = passages_of("It was so\nvery great - we ordered it.", markdown=True)
    assert passage.restore("It was bad - we ordered it.") in (
        "It was\nbad - we ordered it.",
        "It was bad -\nwe ordered it.",
    )


def through_markdown(folder, text):
    (folder / "a.md").write_text(text)
    return transfer(folder / "a.md")


def test_a_formula_keeps_its_words():
    path = CASES / "documents/formula.md"
    method = stub(lambda text: swapping(text).replace("best", ""), KNOWN)
    assert transfer(path, method=method) == swapping(path.read_text())


@pytest.mark.parametrize(
    "template",
    [
        r"It was @, \( a - great \) and \[ a - great \] and \\( a - great \\), so @.",
        r"It was @, \begin{math} great \end{math} and <math><mi>great</mi></math>, so @.",
        "It was @, $great$ and $2 * great$ and $$ a - great $$, so @.",
        "It was $5 and @, and the @ tea was 3$.",
        "It was @ for $$\n\nIt was @ for $$",
        "It was @:\n\\[\ngreat\n+ great\n\\]\nIt was @.",
        "\\begin{document}\nIt was @.\n\\end{document}",
        "\\[1] It was @.\n\n\\(^o^) It was @.\n\nIt was @ \\] \\)",
    ],
)
def test_formulas_stay_and_the_prose_around_them_changes(tmp_path, template):
    text, wanted = (f"{template}\n".replace("@", word) for word in ("great", "awful"))
    assert through_markdown(tmp_path, text) == wanted
    assert transfer(stdin=text.encode()) == wanted


def test_a_comment_that_opens_within_a_line_and_never_closes_is_prose():
    path = CASES / "documents/open-comment.txt"
    method = stub(swapping, {*KNOWN, "sound", "is", "camera", "stars"})
    assert transfer(path, method=method) == swapping(path.read_text())
    assert transfer(stdin=path.read_bytes(), method=method) == swapping(path.read_text())


OPENINGS = ["<!--", "```", "~~~sh", "<script>", "<img", "\\[", "$$", "\\begin{align}"]


@pytest.mark.parametrize("opening", OPENINGS)
def test_a_block_that_never_closes_is_none(opening):
    lines = ["It was great.", opening, "It was great.", "", "It was great."]
    blocks = OpenBlocks(lines)
    assert {line for line in lines if blocks.is_code(line)} <= {opening}
    blocks.require_closed("a.txt")
    assert rewritten(stub(swapping, KNOWN), "\n".join(lines)).output == swapping("\n".join(lines))


@pytest.mark.parametrize("opening", OPENINGS)
def test_a_pipe_that_ends_within_a_block_is_an_error(opening):
    blocks = OpenBlocks()
    assert list(map(blocks.is_code, ["It was great.", opening, "It was great."])) == [False, True, True]
    with pytest.raises(RestyleError, match=r"pipe, line 2: .* never closes"):
        blocks.require_closed("pipe")


@given(BLOCKS)
def test_blocks_that_close_are_the_same_in_a_file_and_in_a_pipe(blocks):
    lines = "\n\n".join(blocks).split("\n")
    assert list(map(OpenBlocks(lines).is_code, lines)) == list(map(OpenBlocks().is_code, lines))


def test_markdown_goes_on_after_a_comment_that_never_closes(tmp_path):
    template = "<!-- It was @.\n\n    great\n\nIt was @.\n"
    assert through_markdown(tmp_path, template.replace("@", "great")) == template.replace("@", "awful")


def test_a_deep_list_is_rewritten_or_refused():
    path = CASES / "documents/deep-list.md"
    assert transfer(path) == swapping(path.read_text())
    items = [f"{'  ' * depth}- It was great.\n" for depth in range(51)]
    assert sum("great" in each.plain for each in passages_of("".join(items[:50]), markdown=True)) == 50
    with pytest.raises(RestyleError, match="line 54: nested over the limit of 50 lists"):
        passages_of("---\na: 1\n---\n" + "".join(items), markdown=True)
    assert transfer(stdin=b"> " * 300 + b"It was great.").endswith("It was awful.\n")


def test_front_matter_is_not_parsed(tmp_path):
    front = f"---\ngreat: {'[' * 2000}{']' * 2000}\n---\n"
    assert through_markdown(tmp_path, f"{front}It was great.\n") == f"{front}It was awful.\n"


def test_a_long_paragraph_that_repeats_itself_keeps_each_mark_and_break_in_place(tmp_path):
    text = "The soup was **great** and\nthe tea was [cold](a.de).\n" * 60
    assert through_markdown(tmp_path, text) == swapping(text)


@pytest.mark.parametrize("opening", OPENINGS)
def test_a_text_file_is_rewritten_after_a_block_that_never_closes(tmp_path, opening):
    text = f"It was great.\n{opening}\nIt was great.\n\nIt was great.\n"
    (tmp_path / "a.txt").write_text(text)
    assert transfer(tmp_path / "a.txt") == transfer(stdin=text.encode()) == swapping(text)


def test_a_document_that_is_nested_too_deeply_is_named(tmp_path):
    with pytest.raises(RestyleError, match=r"a\.md, line 1: nested over the limit"):
        through_markdown(tmp_path, "> " * 101 + "It was great.")
