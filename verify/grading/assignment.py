"""The assignment file: TOML with a title and a `[[question]]` table for each question."""

import difflib
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, SerializeAsAny, ValidationError

from verify.grading.questions import KINDS
from verify.grading.questions.base import Question, Table, Texts
from verify.grading.questions.formula import FormulaQuestion
from verify.grading.submissions.records import QuestionIds, spelling
from verify.language.errors import InputError

_COMMAND_IN_DOUBLE_QUOTES = re.compile(r"""[=\[,\n]\s*"[^"\n]*(?<!\\)\\[^\\"]""")
_QUOTES = r"Write formulas in 'single quotes': between double quotes, TOML takes \f, \t, \n and the like for escapes."
# What is left of \frac, \theta, \beta, \rho or \nabla between double quotes.
_EATEN_COMMAND = re.compile(r"[\b\f]|\r(?!\n)|\t(?:heta|au\b|op\b|imes|ext|frac|anh|ilde)|\n(?:abla|u\b|eq\b)")


class Assignment(Table):
    format: Literal[1] = 1
    title: Annotated[str, Field(min_length=1)]
    instructions: str = ""
    given: Texts = ()
    log_base: str | None = None
    time_limit: Annotated[float, Field(gt=0, le=3600)] = 10.0
    keyless: bool = False  # set in the copy that students get
    question: Annotated[tuple[SerializeAsAny[Question], ...], Field(min_length=1)]

    @property
    def total(self) -> float:
        return round(sum(question.points for question in self.question if not question.extra_credit), 10)

    @property
    def ids(self) -> QuestionIds:
        return QuestionIds({question.id: question.blank() for question in self.question})

    def __getitem__(self, id: str) -> Question:
        return next(question for question in self.question if question.id == id)


def load_assignment(path: Path) -> Assignment:
    try:
        text = path.read_text(encoding="utf-8-sig")
        tables = tomllib.loads(text, parse_float=str)
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text (byte {error.start}). Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        hint = _QUOTES if _COMMAND_IN_DOUBLE_QUOTES.search(text) else ""
        raise InputError(f"{path} is not valid TOML: {error}. {hint}".strip()) from error
    try:
        return _assignment(tables)
    except InputError as error:
        raise InputError(f"{path}: {error.cause}") from error


def _assignment(tables: dict[str, Any]) -> Assignment:
    if str(tables.get("format", 1)) != "1":
        raise InputError(f"it has format {tables['format']}, and this version of verify reads format 1. Upgrade.")
    if damaged := next((text for text in _strings(tables) if _EATEN_COMMAND.search(text)), None):
        raise InputError(f"{damaged[:60]!r} has lost a backslash. {_QUOTES}")
    listed = tables.get("question")
    if not (listed and isinstance(listed, list) and all(isinstance(table, dict) for table in listed)):
        raise InputError("it has no questions. Open each with a line [[question]].")
    questions = [_question(table, number) for number, table in enumerate(listed, 1)]
    _check_references(questions)
    return _validated(Assignment, tables | {"format": 1, "question": questions}, "")


def _question(table: dict[str, Any], number: int) -> Question:
    place = f"question {table['id']}: " if "id" in table else f"question number {number}: "
    kind = str(table.get("kind", "expression"))
    if kind not in KINDS:
        raise InputError(f"{place}there is no kind {kind!r}. The kinds are {', '.join(KINDS)}.")
    return _validated(KINDS[kind], table, place)


def _validated(model: Any, table: dict[str, Any], place: str) -> Any:
    try:
        return model.model_validate(table)
    except ValidationError as error:
        # A misspelt key also leaves the right one missing, and is the more useful of the two to name.
        first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
        key = ".".join(str(part) for part in first["loc"] if isinstance(part, str))
        if first["type"] == "extra_forbidden":
            close = difflib.get_close_matches(key, model.model_fields, n=1)
            cause = f"{key} is not an option here." + (f" Did you mean {close[0]}?" if close else "")
        elif first["type"] == "missing":
            cause = f"{key} is missing. Add it."
        else:
            cause = f"{key}: {first['msg'].removeprefix('Value error, ')}.".removeprefix(": ")
        raise InputError(place + cause) from error


def _check_references(questions: list[Question]) -> None:
    earlier: dict[str, Question] = {}
    for question in questions:
        if spelling(question.id) in earlier or spelling(question.id) in ("student", "name"):
            raise InputError(f"the question id {question.id} is taken. Give each question an id of its own.")
        for source in question.carry.values() if isinstance(question, FormulaQuestion) else ():
            found = earlier.get(spelling(source))
            if not isinstance(found, FormulaQuestion) or found.id != source:
                raise InputError(f"question {question.id}: carry needs an earlier expression or bound, not {source}.")
        earlier[spelling(question.id)] = question


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
