"""The mathematics that proofs may use, by topic: axioms, which are trusted, and lemmas, which are proved from them.

Each is a formula in the notation that users write. A lemma's certificate is kept in `certificates/` and checked by the
tests, so that using a lemma costs nothing. `python -m verify.provers.library` proves the lemmas again and stores them.
"""

import importlib
import pkgutil

from verify.library.entries import ENTRIES, Entry

for _topic in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_topic.name}")

__all__ = ["ENTRIES", "Entry"]
