"""Proving the library's lemmas and storing their certificates: `python -m verify.provers.library [NAME ...]`."""

import json
import sys

from verify import provers
from verify.kernel import logic
from verify.kernel.instances import by_lemma
from verify.kernel.rejection import Rejected
from verify.kernel.theorem import Certificate, check
from verify.language.claims import Claim
from verify.language.terms import Term
from verify.library import ENTRIES, Entry
from verify.library.entries import Use
from verify.notation import read_together
from verify.notation.reader import whole_expression, whole_statement
from verify.provers import storage
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget

_SECONDS = 120
Step = Term | tuple[str, tuple[tuple[str, Term], ...]]  # a fact, or an entry with values for its symbols


def _steps(entry: Entry) -> list[Step]:
    def read(text: str, whole: object) -> Term:
        return read_together([entry.statement, text], entry.given, None, [whole_statement, whole])[1].statement  # type: ignore[list-item]

    return [
        (step.name, tuple((name, read(text, whole_expression)) for name, text in step.values))
        if isinstance(step, Use)
        else read(step, whole_statement)
        for step in entry.steps or ()
    ]


def _sketch(steps: list[Step], budget: Budget, goal: Claim) -> Sketch | None:
    if not steps:
        return provers.prove(goal, budget)
    rule, data = (logic.cut, (steps[0],)) if isinstance(steps[0], Term) else (by_lemma, steps[0])
    rest = rule(goal, *data).goals[-1]

    def then(left: Claim) -> Sketch | None:
        return _sketch(steps[1:], budget, left) if left == rest else provers.prove(left, budget)

    return provers.by(rule, goal, *data, then=then)


def stored_certificate(entry: Entry) -> Certificate:
    return storage.decoded(json.loads(entry.path.read_text("utf-8"))["certificate"])


def store(entry: Entry) -> None:
    """Prove a lemma from the axioms and from the lemmas that are stored. Raises Rejected if that fails."""
    budget = Budget(_SECONDS)
    sketch = _sketch(_steps(entry), budget, entry.claim)
    if sketch is None:
        raise Rejected(f"no proof was found of {entry.name}")
    certificate = provers.certify(entry.claim, sketch, budget, quiet=True)
    theorem = check(entry.claim, certificate)
    if any(axiom.assumed for axiom in theorem.axioms):
        raise Rejected(f"the proof of {entry.name} rests on an assumption, which its users would not be told")
    axioms = [[axiom.name, axiom.statement] for axiom in theorem.axioms]
    record = {"formula": entry.formula, "axioms": axioms, "certificate": storage.encoded(certificate)}
    entry.path.write_text(json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\n", "utf-8")


def main(names: list[str]) -> None:
    """A lemma is proved without those that still wait, so that no proof goes round in a circle."""
    waiting = [ENTRIES[name] for name in names] or [entry for entry in ENTRIES.values() if not entry.is_axiom]
    for entry in waiting:
        vars(entry)["rests_on"] = None
    while waiting:
        failures = {}
        for entry in waiting:
            try:
                store(entry)
                del vars(entry)["rests_on"]
            except Rejected as error:  # it may need one that comes after it
                failures[entry] = f"{entry.name}: {error}"
        if len(failures) == len(waiting):
            sys.exit("\n".join(failures.values()))
        waiting = list(failures)


if __name__ == "__main__":
    main(sys.argv[1:])
