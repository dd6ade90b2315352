"""The search for counterexamples. Nothing here is trusted: `verify.kernel.witness` checks whatever it finds."""

from verify.search.hunt import Depth, Findings, satisfiable, search

__all__ = ["Depth", "Findings", "satisfiable", "search"]
