"""The search for counterexamples. Nothing here is trusted: `verify.kernel.witness` checks whatever it finds."""

from verify.search.hunt import Findings, satisfiable, search

__all__ = ["Findings", "satisfiable", "search"]
