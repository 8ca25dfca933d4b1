"""The conda environment: what it asks for, and that jobs use it."""

import os
import subprocess
import tomllib

import yaml
from helpers import ROOT
from packaging.requirements import Requirement

from restyle.planning.rules import conda_prefix

PYPI_NAMES = {"matplotlib-base": "matplotlib", "pytorch": "torch"}


def bounds(requirements):
    return {PYPI_NAMES.get(each.name, each.name): each.specifier for each in map(Requirement, requirements)}


def test_the_conda_environment_asks_for_what_the_package_and_its_pretrained_extra_do():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    wanted = [*project["dependencies"], *project["optional-dependencies"]["pretrained"]]
    *from_conda, from_pip = yaml.safe_load((ROOT / "envs/restyle.yaml").read_text())["dependencies"]
    assert bounds([*from_conda, *from_pip["pip"]]) == bounds([f"python{project['requires-python']}", *wanted])


def test_a_job_takes_the_environments_python_even_if_another_is_first_in_the_path(tmp_path):
    python = tmp_path / "bin/python"
    python.parent.mkdir()
    python.touch(0o755)
    command = ["bash", "-c", conda_prefix().format() + "command -v python"]
    found = subprocess.check_output(command, env=os.environ | {"CONDA_PREFIX": str(tmp_path)}, text=True)
    assert found.strip() == str(python)
