import pytest

from verify.documents.linting import lint
from verify.documents.steps import steps_of


@pytest.fixture
def write(tmp_path):
    def write(text, name="notes.tex"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="")
        return path

    return write


@pytest.fixture
def statements(write):
    """The steps of a document as text, without white space."""

    def statements(text, name="notes.tex"):
        return ["".join(step.question.statement.split()) for step in steps_of(write(text, name))[0]]

    return statements


@pytest.fixture
def statuses(write):
    """The statuses of a document's steps, with `holds` for proved or tested."""

    def statuses(text, name="notes.tex"):
        found = (result.outcome.status for result in lint(write(text, name), jobs=1).results)
        return " ".join("holds" if status in ("proved", "tested") else status for status in found)

    return statuses
