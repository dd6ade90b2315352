"""A table of simulation results, judged against our own samples at the same finite size. No student's code is run."""

import math
from itertools import product
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, PrivateAttr

from verify.grading.marks import Mark, earned, for_review
from verify.grading.questions.base import KeyTest, Question, listed
from verify.grading.questions.reported import Figure, read_rows
from verify.grading.setting import Setting
from verify.language.errors import InputError

if TYPE_CHECKING:
    from verify.grading.questions.bands import Band
    from verify.simulation.runs import Simulation as Drawn

Values = Annotated[tuple[int | float, ...], BeforeValidator(listed), Field(min_length=1)]
Point = tuple[float, ...]
Statistics = Annotated[tuple[Literal["mean", "std"], ...], BeforeValidator(listed), Field(min_length=1)]

_QUICKER_ALONE = 10_000  # samples, up to which starting more processes costs more than it saves
_TABLE_OPTIONS = {"experiment", "quantity", "grid", "samples", "report", "false_alarm"}
_SIMULATE_OPTIONS = {"name", "samples", "seed", "jobs", "scheduler", "checkpoint"}
_SIMULATE_OPTIONS |= {"theory", "relation", "allowance", "false_alarm", "resolution"}


class Simulation(Question):
    PUBLIC: ClassVar[set[str]] = Question.PUBLIC | _TABLE_OPTIONS

    answer: Literal[""] = ""
    experiment: str
    quantity: str
    grid: Annotated[dict[str, Values], Field(min_length=1)]
    samples: Annotated[int, Field(ge=5, le=10_000)]
    report: Statistics = ("mean", "std")
    false_alarm: Annotated[float, Field(ge=1e-4, le=0.2)] = 0.001

    _bands: dict[Point, dict[str, "Band"]] = PrivateAttr(default_factory=dict)

    @property
    def axes(self) -> list[str]:
        """The parameters that take several values, and so have a column."""
        return [name for name, values in self.grid.items() if len(values) > 1]

    @property
    def rows(self) -> list[Point]:
        return list(product(*(self.grid[name] for name in self.axes)))

    def instructions(self) -> str:
        grid = "; ".join(f"{name} = {', '.join(f'{v:g}' for v in values)}" for name, values in self.grid.items())
        return (
            f"Draw {self.samples} independent samples at each point of the grid {grid}. Give a table with the columns "
            f"{', '.join([*self.axes, *self.report])}, to four significant digits. A correct simulation loses marks "
            f"with probability under {self.false_alarm:g}."
        )

    def blank(self) -> str:
        return ", ".join([*self.axes, *self.report])

    def prepared(self, setting: Setting) -> Self:
        if reserved := self.grid.keys() & _SIMULATE_OPTIONS:
            raise InputError(f"{min(reserved)} is not a parameter of {self.experiment}. Take it out of the grid.")
        if repeated := [name for name, values in self.grid.items() if len(set(values)) < len(values)]:
            raise InputError(f"the grid lists a value of {repeated[0]} twice. Take one out.")
        drawn = self._drawn(samples=2)
        if self.quantity not in drawn.samples[0]:
            raise InputError(f"{self.experiment} measures {', '.join(drawn.samples[0])}. Choose one as the quantity.")
        if len(drawn.points) != len(self.rows):
            raise InputError(f"{self.experiment} sweeps a parameter that the grid leaves out. Give its values.")
        return self

    def _drawn(self, **options: Any) -> "Drawn":
        from verify.simulation import simulate

        options |= {name: list(values) for name, values in self.grid.items()}
        return simulate(self.experiment, **options)

    def sampled(self, seed: int, jobs: int | None, scheduler: str | None) -> Self:
        from verify.grading.questions.bands import mean_band, std_band

        chance = self.false_alarm / (len(self.rows) * len(self.report))
        samples = max(1000, 20 * self.samples)
        jobs = jobs if samples * len(self.rows) > _QUICKER_ALONE else 1
        drawn = self._drawn(samples=samples, seed=seed, jobs=jobs, scheduler=scheduler)
        ready = self.model_copy()
        ready._bands = {
            tuple(point[name] for name in self.axes): {
                name: band(values[self.quantity], self.samples, chance)
                for name, band in (("mean", mean_band), ("std", std_band))
                if name in self.report
            }
            for point, values in zip(drawn.points, drawn.samples, strict=True)
        }
        return ready

    def examples(self) -> list[KeyTest]:
        return list(self.test)

    def read(self, text: str, setting: Setting) -> str:
        return rf"\text{{a table with {len(self._reported(text))} of the {len(self.rows)} rows}}"

    def warning(self, text: str, setting: Setting) -> str:
        absent = [self._place(point) for point in self.rows if point not in self._reported(text)]
        return f"Rows are missing: {_first_few(absent)}" if absent else ""

    def _place(self, point: Point) -> str:
        return ", ".join(f"{name} = {value:g}" for name, value in zip(self.axes, point, strict=True)) or "the row"

    def mark(self, text: str, setting: Setting) -> Mark:
        rows = self._reported(text)
        if len(rows) < len(self.rows) and len(rows) < len(read_rows(text, [*self.axes, *self.report])):
            return for_review("Some rows are missing, and others, which may be meant for them, are off the grid.")
        faults, details = [], []
        for point, bands in self._bands.items():
            place = self._place(point)
            if point not in rows:
                faults.append(f"{place}: missing")
                continue
            for name, band in bands.items():
                figure = rows[point][name]
                distance = band.distance(figure.value)
                if distance > figure.rounding:
                    faults.append(f"{place}: the {name} is too {'low' if figure.value < band.low else 'high'}")
                    details.append(f"{place}: the {name} is {figure.value:g}, not in [{band.low:.4g}, {band.high:.4g}]")
                    break
                if distance > 0 and figure.rounding > (band.high - band.low) / 4:
                    return for_review(f"At {place}, the {name} has too few digits to be judged.")
        message = f"{len(faults)} of {len(self._bands)} rows do not agree with our simulation. {_first_few(faults)}"
        return earned(1 - len(faults) / len(self._bands), message if faults else "", _first_few(details))

    def _reported(self, text: str) -> dict[Point, dict[str, Figure]]:
        """The student's rows at the points that were asked for. Rows at other points are not marked."""
        rows: dict[Point, dict[str, Figure]] = {}
        written = read_rows(text, [*self.axes, *self.report])
        for row in written:
            matches = [[v for v in self.grid[name] if math.isclose(v, row[name].value)] for name in self.axes]
            if all(matches) and rows.setdefault(tuple(found[0] for found in matches), row) != row:
                raise InputError("The table has two different rows for one point of the grid.")
        if not rows:
            raise InputError("No row of the table is at a point of the grid.")
        return rows


def _first_few(faults: list[str]) -> str:
    return "; ".join(faults[:5]) + ("; …" if len(faults) > 5 else "." if faults else "")
