"""The kinds of question. Each is a subclass of `Question` in a module of its own, listed here."""

from verify.grading.questions.base import Question
from verify.grading.questions.bound import Bound
from verify.grading.questions.derivation import Derivation
from verify.grading.questions.expression import Expression
from verify.grading.questions.objects import Object
from verify.grading.questions.simulation import Simulation

KINDS: dict[str, type[Question]] = {
    "expression": Expression,
    "bound": Bound,
    "derivation": Derivation,
    "object": Object,
    "simulation": Simulation,
}
