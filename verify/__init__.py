"""Prove, refute, print and grade claims written in ordinary notation. Each name loads its libraries on first use."""

import importlib
from typing import TYPE_CHECKING, Any

from verify.language.errors import InputError

if TYPE_CHECKING:
    from verify.documents.linting import lint
    from verify.engine.checking import check
    from verify.engine.comparing import compare
    from verify.engine.derive import derive, derive_family
    from verify.engine.theorems import Theorem, computed, from_library, part, simulated, step, theorem
    from verify.engine.verdict import Verdict
    from verify.language.statuses import Status
    from verify.simulation import Prediction, simulate

_HOMES = {
    "documents.linting": ["lint"],
    "engine.checking": ["check"],
    "engine.comparing": ["compare"],
    "engine.derive": ["derive", "derive_family"],
    "engine.theorems": ["Theorem", "computed", "from_library", "part", "simulated", "step", "theorem"],
    "engine.verdict": ["Verdict"],
    "language.statuses": ["Status"],
    "simulation": ["Prediction", "simulate"],
}

__all__ = [
    "InputError",
    "Prediction",
    "Status",
    "Theorem",
    "Verdict",
    "check",
    "compare",
    "computed",
    "derive",
    "derive_family",
    "from_library",
    "lint",
    "part",
    "simulate",
    "simulated",
    "step",
    "theorem",
]


def __getattr__(name: str) -> Any:
    if name == "strategies":
        return importlib.import_module("verify.strategies")
    for module, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"verify.{module}"), name)
    raise AttributeError(f"module 'verify' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "strategies"]
