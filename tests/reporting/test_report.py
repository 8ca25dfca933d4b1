"""The report of a small hand-made experiment, in a real browser."""

import csv
import io
import re

import pytest
from helpers import ROOT
from matplotlib.image import imread
from reporting.handmade import SOURCES, write_page

from restyle.reporting.glossary import definition

A4 = 718


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return write_page(tmp_path_factory.mktemp("report"))


@pytest.fixture(scope="module")
def larger(tmp_path_factory):
    return write_page(tmp_path_factory.mktemp("larger"), fractions=(1, 0.01), seeds=(1, 2, 3), repeats=30)


def overflow(page):
    """By how many pixels the page, a table or a figure is too wide."""
    return page.evaluate(
        "Math.max(...[...document.querySelectorAll('html, .wide')].map((e) => e.scrollWidth - e.clientWidth))"
    )


def in_view(locator):
    box = locator.bounding_box()
    return 0 <= box["x"] <= locator.page.viewport_size["width"] - box["width"] and 0 <= box["y"] < 880


def inputs_shown(page):
    return [text.removeprefix("To positive: ") for text in page.locator(".input").all_inner_texts()]


def test_it_opens_with_the_result_and_its_tables_sort_and_download(report, open_page):
    page = open_page(report, width=390)
    # DAST has 10 more in every sentence, but no system has a second seed.
    assert page.locator(".findings dd").all_inner_texts() == [
        "DAST leads in G-score with 27.0, which is 10.0 ahead of ControlGen. "
        "Whether the lead is beyond noise cannot be told without a second seed.",
        "There are no human rewrites, so the G-score's BLEU is against the input.",
    ]
    assert page.locator("summary h3").all_inner_texts() == ["Three systems"]
    assert page.locator("td .best").all_inner_texts() == ["100.0", "27.0", "0.0"]
    assert "their mean" not in page.inner_text("main")
    orders = []
    for _ in range(3):
        page.get_by_role("button", name="G-score").press("Enter")
        orders.append([name[:4] for name in page.locator("td.name").all_inner_texts()])
    assert orders == [["Copy", "DAST", "Cont"], ["Copy", "Cont", "DAST"], ["Copy", "Cont", "DAST"]]
    with page.expect_download() as download:
        page.get_by_role("link", name="LaTeX").click()
    assert download.value.path().read_bytes() == (report.parent / "main.tex").read_bytes()


def test_the_result_names_the_systems_that_have_no_run(tmp_path, open_page):
    missing = ["dast_meals_1pct_seed1", "dast_meals_1pct_seed2", "dast_meals_100pct_seed2"]
    page = open_page(write_page(tmp_path, fractions=(1, 0.01), seeds=(1, 2), missing=missing))
    *earlier, last = page.locator(".findings dd").all_inner_texts()
    assert last.endswith("Not run, and so not compared: DAST.")
    assert "Not run" not in " ".join(earlier)


@pytest.mark.parametrize(
    ("read", "clause", "caution"),
    [
        (180, ", but it read more target sentences in training (180 against 90). ", "may be unfair"),
        (45, ", although it read fewer target sentences in training (45 against 90). ", "may be unfair"),
        (None, ". ", "The target sentences read in training are not recorded for DAST."),
    ],
)
def test_a_lead_says_if_the_two_read_unequal_amounts(tmp_path, open_page, read, clause, caution):
    page = open_page(write_page(tmp_path, read={"dast": read}))
    lead, cautions = page.locator(".findings dd").all_inner_texts()
    assert f"10.0 ahead of ControlGen{clause}" in lead
    assert caution in cautions


def saved(link):
    """What "Save link as" would save: the link's address is read without an event that could change it."""
    with link.page.expect_download() as download:
        link.evaluate("(link) => link.cloneNode().click()")
    return download.value.path().read_bytes()


def test_a_figures_links_have_their_files_before_they_are_clicked(report, open_page):
    page = open_page(report)
    for figure in page.locator("figure").all():
        figure.scroll_into_view_if_needed()
        assert saved(figure.get_by_role("link", name="SVG")).startswith(b"<?xml")
        assert saved(figure.get_by_role("link", name="PNG")).startswith(b"\x89PNG")


def test_a_tables_link_has_what_is_shown_before_it_is_clicked(report, open_page):
    page = open_page(report)

    def table():
        return saved(page.get_by_role("link", name="CSV", exact=True)).decode()

    assert table().index("ControlGen") < table().index("DAST")
    page.get_by_role("button", name="G-score").click()
    assert table().index("ControlGen") > table().index("DAST")
    assert "Threshold" not in table()
    page.get_by_label("columns").check()
    assert "Threshold" in table()
    page.goto("about:blank")
    page.go_back()
    assert "Threshold" in table()


def test_an_enlarged_figure_is_whole_and_escape_closes_it(report, open_page):
    page = open_page(report)
    button = page.locator(".zoom").last
    small = button.bounding_box()
    button.press("Enter")
    large = page.get_by_role("dialog").get_by_role("img")
    assert large.get_attribute("src") == button.locator("img").get_attribute("src")
    assert large.bounding_box() == {"x": 0, "y": 0, **page.viewport_size}
    assert large.evaluate("(image) => getComputedStyle(image).objectFit") == "contain"
    assert large.bounding_box()["height"] > 2 * small["height"]
    page.keyboard.press("Escape")
    assert not large.is_visible()
    assert button.evaluate("(button) => button === document.activeElement")


def test_a_focused_figure_has_a_ring_on_every_side(report, open_page):
    page = open_page(report)
    button = page.locator(".zoom").first
    button.evaluate("(button) => button.scrollIntoView({block: 'center'})")
    button.press("Shift")
    x, y, width, height = map(button.bounding_box().get, ("x", "y", "width", "height"))
    clip = {"x": x - 4, "y": y - 4, "width": width + 8, "height": height + 8}
    pixels = imread(io.BytesIO(page.screenshot(clip=clip)))
    is_blue = pixels[..., 2] - pixels[..., 0] > 0.5
    across, down = is_blue[len(is_blue) // 2], is_blue[:, is_blue.shape[1] // 2]
    assert [side.any() for side in (across[:4], across[-4:], down[:4], down[-4:])] == [True] * 4


def test_printing_has_the_folded_figures(larger, open_page):
    page = open_page(larger)
    assert page.locator("figure img:visible").count() == 4
    page.emulate_media(media="print")
    assert page.locator("figure img:visible").count() == page.locator("figure").count() == 6


def test_a_caption_counts_steps_as_its_axis_does(report, open_page):
    # The phase before has 200 steps, and the checkpoint is the 75th of 150.
    caption = open_page(report).locator("figcaption").last.inner_text()
    assert re.findall(r"[Ss]tep (\d+)", caption) == ["275", "350"]


def test_a_failed_output_names_each_test_that_it_failed(report, open_page):
    page = open_page(report)
    page.select_option("[name=first]", label="ControlGen, 100%")
    page.select_option("[name=second]", label="No other system")
    page.select_option("[name=filter]", "outputs that failed in any way")
    assert [text.split(" · ")[0] for text in page.locator("#sentences .note").all_inner_texts()] == [
        "ControlGen, 100%: judged wrong in style, unchanged",
        "ControlGen, 100%: judged right in style, but has a word twice in a row",
        "ControlGen, 100%: judged wrong in style, lost over half of its words, cut by a third",
    ]


def test_a_search_with_no_match_says_that_only_whole_words_count(report, open_page):
    page = open_page(report)
    page.get_by_label("Search").fill("love")
    assert page.inner_text("#count") == "0 of 4 sentences. The search finds only whole words."
    page.get_by_label("Search").fill("loved")
    assert page.inner_text("#count") == "1 of 4 sentences"


def test_outputs_are_compared_filtered_and_ordered(report, open_page):
    page = open_page(report)
    first = page.locator("#sentences li").first
    deleted = first.locator("del").evaluate_all(
        "(all) => all.map((e) => getComputedStyle(e, '::before').content)"
    )
    assert (deleted, first.locator("ins").all_inner_texts()) == (['"n\'t"'] * 2, ["best"])
    assert first.locator(".note").first.inner_text() == "DAST, 100%: judged right in style · G-score\xa040"
    page.select_option("[name=first]", label="ControlGen, 100%")
    page.select_option("[name=second]", label="DAST, 100%")
    for name, lines in {
        "outputs in the wrong style": [1, 3],
        "unchanged outputs": [1],
        "outputs that failed in any way": [1, 2, 3],
        "outputs with a word twice in a row": [2],
        "outputs that lost over half of their words": [3],
        "right style, where the other fails": [],
        "every output": [0, 1, 2, 3],
    }.items():
        page.select_option("[name=filter]", name)
        assert inputs_shown(page) == [SOURCES[line] for line in lines]
    page.get_by_label("Order").select_option(label="Lowest G-score first")
    page.get_by_role("button", name="best 50%").press("Enter")
    assert inputs_shown(page) == [SOURCES[2], SOURCES[0]]
    assert page.evaluate("document.activeElement.textContent") == "best 50%"


def test_search_reads_ordinary_writing_and_stays_in_step_with_back(report, open_page):
    page = open_page(report)
    search = page.get_by_label("Search")
    for query, lines in {
        "didn't": [0],
        "DIDN\u2019T soup.": [0],
        "(": [],
        "love": [],
        "a": [2],
        "soup the": [0],
        '"soup the"': [],
        '"the soup"': [0],
        "\u201cwe loved": [3],
        '""': [0, 1, 2, 3],
        "tea": [1],
    }.items():
        search.fill(query)
        assert inputs_shown(page) == [SOURCES[line] for line in lines], query
    assert page.locator("mark").all_inner_texts() == ["tea"] * 3
    page.get_by_role("link", name="Training").click()
    search.fill("cake")
    page.go_back()
    assert (search.input_value(), inputs_shown(page)) == ("tea", [SOURCES[1]])
    page.goto("about:blank")
    page.go_back()
    assert (search.input_value(), inputs_shown(page)) == ("tea", [SOURCES[1]])


def test_the_main_table_fits_and_has_its_other_columns_on_request(larger, open_page):
    page = open_page(larger, width=390)
    shown = [text.removesuffix(" ↑") for text in page.locator("thead th:visible").all_inner_texts()]
    assert shown == ["Method", "S-acc (paper)", "hBLEU (paper)", "G-score (paper)", "Success"]
    assert page.locator(".group").all_inner_texts() == ["=Meals", "=Meals 100%", "=Meals 1%"]
    assert page.locator("[data-warning='below threshold']").all_inner_texts() == ["ControlGen"]
    assert overflow(page) == 0
    page.get_by_label("All 16 columns").check()
    assert page.locator("thead th:visible").count() == 16
    # The heading of its group still tells each row's data.
    page.locator(".section .wide").evaluate("(table) => table.scrollTo(9999, 0)")
    page.locator(".group").last.evaluate("(row) => scrollBy(0, row.getBoundingClientRect().top - 100)")
    assert in_view(page.locator(".group span").last)
    assert in_view(page.locator("td.name").last)
    page.set_viewport_size({"width": 1280, "height": 900})
    assert overflow(page) == 0
    page.set_viewport_size({"width": A4, "height": 900})
    page.emulate_media(media="print")
    assert overflow(page) == 0


def test_copy_and_csv_have_the_table_as_it_is_shown(larger, open_page):
    page = open_page(larger)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="G-score").click()
    page.get_by_role("button", name="Copy", exact=True).click()
    page.get_by_role("button", name="Copied").wait_for()
    copied = [line.split("\t") for line in page.evaluate("navigator.clipboard.readText()").splitlines()]
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV", exact=True).click()
    assert list(csv.reader(download.value.path().read_text("utf-8-sig").splitlines())) == copied
    assert copied[0] == [
        "Data",
        "Method",
        "S-acc (paper)",
        "hBLEU (paper)",
        "G-score (paper)",
        "Success",
        "Remarks",
    ]
    scores = ["100.0 ± 0.0 (90.0)", "52.0 ± 1.0 (90.0)", "28.0 ± 1.0 (90.0)", "52.0 ± 1.0"]
    assert copied[2] == ["'=Meals 100%", "DAST", *scores, ""]


def test_methods_dashes_and_code_are_explained(larger, open_page):
    page = open_page(larger)
    assert page.locator("#methods dt").all_inner_texts() == ["Copy of the input", "ControlGen", "DAST"]
    assert "a source that has the same styles" in page.inner_text("#methods")
    page.get_by_label("All 16 columns").check()
    text = page.inner_text("main")
    assert "A dash means that there is no source" in text
    assert "It needs the extra pretrained, and no <b>more</b>." in text
    assert "`" not in text
    assert "noise (95% interval: " in text
    assert "their mean" in text
    pictures = page.locator("img").evaluate_all("(all) => all.map((each) => atob(each.src.split(',')[1]))")
    # A figure of style against content for each fraction, and one of training for each system too.
    assert sorted("=Meals 1%<" in each for each in pictures) == [False] * 3 + [True] * 3
    assert all("%<" in each for each in pictures)


def test_a_system_is_never_beside_itself(report, open_page):
    page = open_page(report)
    page.select_option("[name=filter]", "outputs that differ from the other's")
    page.select_option("[name=first]", label="ControlGen, 100%")
    assert page.locator("[name=second] option:checked").inner_text() == "DAST, 100%"
    assert "ControlGen" not in page.inner_text("[name=second]")
    assert page.inner_text("#count") == "4 of 4 sentences"
    page.select_option("[name=second]", label="No other system")
    assert (page.input_value("[name=filter]"), page.inner_text("#count")) == (
        "every output",
        "4 of 4 sentences",
    )


@pytest.mark.parametrize("word", ["span >> nth=0", "del", "ins"])
def test_a_triple_click_copies_the_whole_rewrite_without_the_deleted_words(report, open_page, word):
    page = open_page(report)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.locator("#sentences .sides p", has_text="loved").locator(word).click(click_count=3)
    page.keyboard.press("Control+c")
    assert page.evaluate("navigator.clipboard.readText()").strip() == "we loved it ."


def test_the_count_stays_in_view_and_going_back_keeps_the_place(larger, open_page):
    page = open_page(larger, width=390)
    page.get_by_text("What the columns mean").click()
    for _ in range(2):
        page.get_by_role("button", name="Show more").click()
    sentence = page.locator("#sentences li").nth(50)
    sentence.click()
    assert in_view(page.locator("#count"))
    before = sentence.bounding_box()
    # Playwright would first scroll to where the link stood before it stuck.
    page.mouse.click(*map(page.get_by_role("link", name="Result").bounding_box().get, "xy"))
    assert not in_view(sentence)
    page.go_back()
    assert sentence.bounding_box() == before
    page.goto("about:blank")
    page.go_back()
    assert sentence.bounding_box() == before


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("results/reference/*/tables/*.md")), ids=lambda path: path.stem
)
def test_every_column_of_a_committed_table_is_defined(path):
    line = next(line for line in path.read_text().splitlines() if line.startswith("|"))
    header = [cell.strip().replace("\\", "") for cell in line.strip("|").split("|")]
    assert all(definition(None if "Method" in header else path.stem, each).endswith(".") for each in header)
