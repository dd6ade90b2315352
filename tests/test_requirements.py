"""Versions of libraries that the product must not be installed with."""

import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))["project"]
ALLOWED = {requirement.name: requirement.specifier for requirement in map(Requirement, PROJECT["dependencies"])}


@pytest.mark.parametrize(
    ("name", "version"),
    [("scipy", "1.15.0"), ("scipy", "1.15.3"), ("math-core", "0.10.0")],  # a wrong nnls; methods that may be renamed
)
def test_the_version_is_excluded(name, version):
    assert version not in ALLOWED[name]
