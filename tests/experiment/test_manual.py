"""The page of settings and the configuration's schema, which are generated from the declarations."""

import re

import pytest
import yaml
from helpers import ROOT
from jsonschema import Draft202012Validator

from restyle.experiment.manual import generated_files, manual

SCHEMA = ROOT / "workflow/schemas/config.schema.yaml"
# The folder's other files, such as the papers' printed figures, have formats of their own.
CONFIGURES = re.compile("^(name|training|datasets):", re.MULTILINE)
SHIPPED = sorted(path for path in ROOT.glob("config/*.yaml") if CONFIGURES.search(path.read_text()))


@pytest.fixture(scope="module")
def validator():
    return Draft202012Validator(yaml.safe_load(SCHEMA.read_bytes()))


def test_the_generated_files_are_current():
    stale = [path for path, text in generated_files().items() if (ROOT / path).read_text() != text]
    assert not stale, "Run: python -m restyle.experiment.manual"


def test_the_settings_page_explains_every_key():
    assert "| None |" not in manual()


def test_the_schema_is_a_json_schema_whose_references_all_resolve(validator):
    validator.check_schema(validator.schema)
    assert set(re.findall(r"#/\$defs/([\w-]+)", SCHEMA.read_text())) == set(validator.schema["$defs"])


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.name)
def test_a_shipped_configuration_names_the_schema_and_is_valid(validator, path):
    named = path.read_text().splitlines()[0].removeprefix("# yaml-language-server: $schema=")
    assert (path.parent / named).resolve() == SCHEMA.resolve()
    validator.validate(yaml.safe_load(path.read_bytes()))


@pytest.mark.parametrize(
    ("partial", "right", "wrong"),
    [
        ("seeds: [1, 2]", "seeds", "seed"),
        ("studies: {main: {metrics: [s_acc]}}", "metrics", "metric"),
        ("training: {beam_width: 2}", "beam_width", "beam"),
        ("training: {style: {weight: 2}}", "weight", "wieght"),
        ("training: {precision: bf16}", "bf16", "fp8"),
        ("overrides: [{when: {method: dast}, set: {beam_width: 2}}]", "method", "methods"),
        ("overrides: [{when: {}, set: {selection: {threshold: 80}}}]", "threshold", "treshold"),
        ("variant_settings: {small: {vocabulary: {size: 100}}}", "size", "words"),
        ("corpora: {mine: {train: a.csv, styles: {low: [1, 2], high: 5}, ignore: 3}}", "ignore", "skip"),
        ("corpora: {mine: {title: Élan, max_words: 30}}", "30", "-30"),
    ],
)
def test_a_partial_file_is_valid_until_it_has_a_mistake(validator, partial, right, wrong):
    validator.validate(yaml.safe_load(partial))
    assert not validator.is_valid(yaml.safe_load(partial.replace(right, wrong)))
