"""Documents as pytest items: one test for each displayed step."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from verify.documents.cache import Cache
from verify.documents.checks import Settings
from verify.documents.linting import Result, results_of
from verify.documents.outcomes import FLAGGED, HOLDS
from verify.documents.questions import Step
from verify.documents.steps import steps_of
from verify.language.errors import InputError

_COLLECTED = pytest.StashKey[dict[Path, Path]]()


class DocumentFile(pytest.File):
    steps: list[Step]
    results: list[Result]

    def collect(self) -> Iterator["StepItem"]:
        try:
            self.steps, problems = steps_of(self.path)
        except InputError as error:
            raise self.CollectError(str(error)) from None
        # A chapter is collected once, whether by itself or through the file that includes it.
        seen = self.config.stash.setdefault(_COLLECTED, {})
        self.steps = [step for step in self.steps if seen.setdefault(step.place.file.resolve(), self.path) == self.path]
        for problem in problems:
            self.warn(pytest.PytestCollectionWarning(f"{problem.place}: {problem.message}"))
        for index, step in enumerate(self.steps):
            name = f"{step.place.file.stem}-line-{step.place.line}-step-{index + 1}"
            yield StepItem.from_parent(self, name=name, index=index)

    def setup(self) -> None:
        """The steps are checked together, so that they share the workers and the cache."""
        if not hasattr(self, "results"):
            store = getattr(self.config, "cache", None)
            cache = Cache(store.mkdir("verify-lint"), self.path) if store else None
            self.results = results_of(self.steps, Settings(), None, cache)


class StepItem(pytest.Item):
    """Passes if the step is proved or tested, fails if it is flagged, and is skipped, with the reason, otherwise."""

    parent: DocumentFile

    def __init__(self, *, index: int, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.index = index

    def runtest(self) -> None:
        result = self.parent.results[self.index]
        if result.outcome.status in FLAGGED:
            pytest.fail(str(result), pytrace=False)
        if result.outcome.status not in HOLDS:
            raise pytest.skip.Exception(f"{result.outcome.status}: {result.outcome.reason}", _use_item_location=True)

    def reportinfo(self) -> tuple[str, int, str]:
        place = self.parent.steps[self.index].place
        return str(place.file), place.line - 1, f"{place.file.name}:{place.line}"
