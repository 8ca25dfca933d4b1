from helpers import ROOT

REFERENCE = ROOT / "results/reference/cpu"


def rows(path):
    lines = [line for line in path.read_text().splitlines() if line.startswith("| Yelp")]
    return [[cell.strip() for cell in line.strip("|").split("|")] for line in lines]


def test_the_readme_repeats_the_committed_table():
    table = [[data, *rest[:5]] for data, _sentences, *rest in rows(REFERENCE / "tables/main.md")]
    assert len(table) == 9
    assert rows(ROOT / "README.md") == table
