import pytest
from helpers import ROOT


def rows(path, target):
    lines = [line for line in path.read_text().splitlines() if line.startswith(f"| {target}")]
    return [[cell.strip() for cell in line.strip("|").split("|")] for line in lines]


@pytest.mark.parametrize(
    ("name", "target", "count", "metrics"), [("cpu", "Yelp", 17, 5), ("starter", "Products", 7, 5)]
)
def test_the_readme_repeats_the_committed_table(name, target, count, metrics):
    committed = rows(ROOT / f"results/reference/{name}/tables/main.md", target)
    table = [[data, method, *rest[:metrics]] for data, _sentences, method, *rest in committed]
    assert len(table) == count
    assert rows(ROOT / "README.md", target) == table
