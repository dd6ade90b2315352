"""A theorem with its proof in words."""

import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from verify import explain
from verify.kernel.theorem import Axiom, Certificate, Rule, Theorem, check, replay
from verify.language.claims import Claim, Prose

SILENT = Prose("")  # the remark of a step that the reader is spared
Wording = Callable[..., Prose | None]
_WORDINGS: dict[str, Wording] = {}


@dataclass(frozen=True)
class ProofStep:
    prose: Prose


@dataclass(frozen=True)
class Proof:
    theorem: Theorem
    steps: tuple[ProofStep, ...]

    @property
    def axioms(self) -> tuple[Axiom, ...]:
        return self.theorem.axioms

    @property
    def axiom_names(self) -> list[str]:
        """Several axioms of the library may share one."""
        return list(dict.fromkeys(axiom.name for axiom in self.axioms))


def wording(rule: Rule) -> Callable[[Wording], Wording]:
    """Register `(goal, goals, *data) -> sentence` as what a step of the rule says. A rule with none is bookkeeping."""
    return lambda function: _WORDINGS.setdefault(rule.name, function)


@cache
def _wordings() -> dict[str, Wording]:
    for module in pkgutil.iter_modules(explain.__path__):
        importlib.import_module(f"{explain.__name__}.{module.name}")
    return _WORDINGS


def explained(claim: Claim, certificate: Certificate) -> Proof:
    """Check a certificate, and tell it. A step says its remark, or else what its rule says."""
    theorem, told = check(claim, certificate), []
    for goal, step, reduction in replay(claim, certificate):
        prose = step.remark
        if prose is None and step.rule in _wordings():
            prose = _wordings()[step.rule](goal, reduction.goals, *step.data)
        if prose is not None and prose != SILENT:
            told.append(ProofStep(prose))
    return Proof(theorem, tuple(dict.fromkeys(told)))
