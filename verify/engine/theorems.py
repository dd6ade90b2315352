"""What an author writes: a theorem, its parts, the steps of its derivation and its false variants.

Nothing is read or checked until `Theorem.check`, so that a module of theorems imports at once and one bad entry does
not hide the others.
"""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from verify.language.errors import InputError

if TYPE_CHECKING:
    from verify.engine.outcomes import TheoremResult
    from verify.simulation import Prediction


@dataclass(frozen=True)
class Use:
    """An earlier theorem, with terms for some of its symbols. With none, they are found by matching."""

    theorem: "Theorem"
    values: tuple[tuple[str, str], ...] = ()
    part: int = 0


@dataclass(frozen=True)
class LibraryUse:
    name: str
    values: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Step:
    text: str
    reason: str = ""
    using: tuple[Use | LibraryUse, ...] = ()


@dataclass(frozen=True)
class Formula:
    statement: str
    given: tuple[str, ...] | None = None  # None: those of the theorem
    steps: tuple[Step, ...] = ()
    using: tuple[Use | LibraryUse, ...] = ()
    says: str = ""
    only_for: str = ""
    timeout: float | None = None  # None: that of the theorem


@dataclass(frozen=True)
class Simulated:
    prediction: "Prediction"
    says: str = ""


@dataclass(frozen=True)
class Computed:
    trials: Callable[[Any], Iterable[bool]]
    says: str


Part: TypeAlias = Formula | Simulated | Computed
PartLike: TypeAlias = "str | Part | Prediction"
StepLike: TypeAlias = str | Step | tuple[Any, ...]
Uses: TypeAlias = "Theorem | Use | LibraryUse | Iterable[Theorem | Use | LibraryUse]"


@dataclass(eq=False)
class Theorem:
    """Made by `theorem`, which documents the fields."""

    parts: tuple[Part, ...]
    given: tuple[str, ...]
    false_variants: tuple[Part, ...]
    id: str | None
    known_as: str
    kind: str
    note: str
    source: str
    cited: str
    rests_on: tuple["Theorem", ...]
    require: str | None
    marks: tuple[Any, ...]
    timeout: float
    seed: int
    log_base: str | float | None
    module: str  # where it was written
    line: int
    _result: "TheoremResult | None" = field(default=None, repr=False)

    def at(self, values: Mapping[str, str] | None = None, /, *, part: int = 0, **named: str) -> Use:
        r"""This theorem with terms for its symbols, for a step to use: `kl_nonneg.at(P=r"K \circ P")`."""
        return Use(self, tuple({**(values or {}), **named}.items()), part)

    @property
    def depends_on(self) -> tuple["Theorem", ...]:
        formulas = [part for part in self.parts if isinstance(part, Formula)]
        uses = (use for formula in formulas for user in (formula, *formula.steps) for use in user.using)  # type: ignore[attr-defined]
        return tuple(dict.fromkeys((*(use.theorem for use in uses if isinstance(use, Use)), *self.rests_on)))

    def check(self) -> "TheoremResult":
        """Check every part, step and false variant, once."""
        from verify.engine.outcomes import check_theorem

        if self._result is None:
            self._result = check_theorem(self)
        return self._result

    def __repr__(self) -> str:
        first = self.parts[0]
        return f"<Theorem {self.id or (first.statement if isinstance(first, Formula) else first.says)}>"

    def _repr_markdown_(self) -> str:
        return self.check()._repr_markdown_()


def theorem(
    statement: PartLike,
    given: Sequence[str] | str = (),
    *,
    id: str | None = None,
    steps: Sequence[StepLike] = (),
    using: Uses = (),
    also: Sequence[PartLike] = (),
    false_variants: Sequence[PartLike] = (),
    known_as: str = "",
    says: str = "",
    only_for: str = "",
    kind: Literal["theorem", "lemma", "definition", "example", "erratum"] = "theorem",
    note: str = "",
    source: str = "",
    cited: str = "",
    rests_on: Iterable[Theorem] = (),
    require: Literal["proved"] | None = None,
    marks: Any = (),
    timeout: float = 10,
    seed: int = 0,
    log_base: str | float | None = None,
) -> Theorem:
    r"""State a theorem. Assigned in a test module, it is a pytest test; `verify report` prints it.

    steps: the derivation. A step that starts with a relation, such as `\le x^2`, continues the chain.
    using: earlier theorems that the last step, from the derivation to the statement, may use.
    also: further parts. The theorem has the status of its weakest part.
    false_variants: near misses, each of which must be refuted.
    says, only_for, note, source: text for the report. `only_for` labels a check made at one size or for one family.
    cited: where the result is taken from, if it is not proved here. It and what rests on it are never `proved`.
    rests_on: theorems that it depends on in a way that no step shows.
    require: "proved", to fail when it is only tested. marks: pytest markers. timeout: processor seconds a step.
    """
    if require not in (None, "proved"):
        raise InputError(f'require is {require!r}, but it can only be "proved".')
    if not isinstance(statement, str) and (steps or using or only_for):
        raise InputError("steps, using and only_for go with a statement that is a string. Pass them to `part`.")
    first = (
        part(statement, steps=steps, using=using, says=says, only_for=only_for)
        if isinstance(statement, str)
        else _part(statement, says)
    )
    caller = sys._getframe(1)
    return Theorem(
        parts=(first, *map(_part, _several(also))),
        given=_several(given),
        false_variants=tuple(map(_part, _several(false_variants))),
        id=id,
        known_as=known_as,
        kind=kind,
        note=note,
        source=source,
        cited=cited,
        rests_on=_several(rests_on),
        require=require,
        marks=_several(marks),
        timeout=timeout,
        seed=seed,
        log_base=log_base,
        module=caller.f_globals.get("__name__", ""),
        line=caller.f_lineno,
    )


def step(text: str, reason: str = "", *, using: Uses = ()) -> Step:
    """One line of a derivation, with the reason that is printed beside it. A pair (text, reason) means the same."""
    return Step(text, reason, _uses(using))


def from_library(name: str, /, **values: str) -> LibraryUse:
    """An entry of the library, for `using`, with formulas for its symbols. A function's value is "x => body"."""
    return LibraryUse(name, tuple(values.items()))


def part(
    statement: str,
    given: Sequence[str] | str | None = None,
    *,
    steps: Sequence[StepLike] = (),
    using: Uses = (),
    says: str = "",
    only_for: str = "",
    timeout: float | None = None,
) -> Formula:
    """A further statement, or a false variant. Its givens and timeout, if it has any, replace those of the theorem."""
    if isinstance(steps, str):
        raise InputError("steps is a list, with one string or step for each line.")
    own = None if given is None else _several(given)
    return Formula(statement, own, tuple(map(_step, steps)), _uses(using), says, only_for, timeout)


def simulated(prediction: "Prediction", says: str = "") -> Simulated:
    """A part that a simulation confirms. Its status is `consistent` at best."""
    return Simulated(prediction, says)


def computed(trials: Callable[[Any], Iterable[bool]], says: str) -> Computed:
    """The last resort, for what the notation cannot say: `trials(rng)` yields whether each instance holds.

    It is `tested` if all do and `inconsistent` otherwise, and the report says that it was checked by a program.
    """
    return Computed(trials, says)


def _several(value: Any) -> tuple[Any, ...]:
    return tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else (value,)


def _uses(using: Uses) -> tuple[Use | LibraryUse, ...]:
    if not all(isinstance(use, Use | LibraryUse | Theorem) for use in _several(using)):
        raise InputError("using takes theorems, such as [kl_nonneg] or [kl_nonneg.at(P=...)].")
    return tuple(Use(use) if isinstance(use, Theorem) else use for use in _several(using))


def _step(value: StepLike) -> Step:
    if isinstance(value, Step):
        return value
    items = _several(value)
    return step(*items[:2], using=items[2] if len(items) == 3 else items[2:])


def _part(value: PartLike, says: str = "") -> Part:
    from verify.simulation import Prediction

    if isinstance(value, Formula | Simulated | Computed):
        return value
    if isinstance(value, Prediction):
        return Simulated(value, says)
    if not isinstance(value, str):
        raise InputError(f"{value!r} is not a statement. Give a string, a part or a Prediction.")
    return Formula(value)
