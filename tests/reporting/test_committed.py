import pytest
from helpers import ROOT


def rows(path, target):
    lines = [line for line in path.read_text().splitlines() if line.startswith(f"| {target}")]
    return [[cell.strip() for cell in line.strip("|").split("|")] for line in lines]


@pytest.mark.parametrize(("name", "target", "count"), [("cpu", "Yelp", 17), ("starter", "Products", 7)])
def test_the_readme_repeats_the_committed_table(name, target, count):
    committed = rows(ROOT / f"results/reference/{name}/tables/main.md", target)
    table = [[data, *rest[:5]] for data, _sentences, *rest in committed]
    assert len(table) == count
    assert rows(ROOT / "README.md", target) == table
