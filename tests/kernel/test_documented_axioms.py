"""The docs list all that a proof may rest on, under the names that verdicts print."""

import importlib
import pkgutil
import re
from pathlib import Path

from verify import kernel
from verify.kernel.theorem import Axiom

DOCS = Path(__file__).parents[2] / "docs"


def test_every_axiom_has_a_row_in_the_docs():
    modules = (importlib.import_module(m.name) for m in pkgutil.walk_packages(kernel.__path__, "verify.kernel."))
    axioms = {value for module in modules for value in vars(module).values() if isinstance(value, Axiom)}
    names = {axiom.name.lower() + " (assumed)" * axiom.assumed for axiom in axioms}
    pages = (page.read_text("utf-8") for page in (DOCS / "verdicts.md", *DOCS.glob("provers/*.md")))
    rows = {name.lower() for page in pages for name in re.findall(r"^\| (.+?) \|", page, re.MULTILINE)}
    assert names
    assert names - rows == set()
