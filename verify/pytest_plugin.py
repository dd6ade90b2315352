"""The pytest plugin: a theorem assigned in a test module is a test. Until it meets one, it loads no engine."""

import sys
from collections import Counter
from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from verify.engine.theorems import Theorem

_VERDICT = "verdict"  # a user property, which reaches JUnit XML and crosses from xdist's workers


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("verify")
    group.addoption("--require-proved", action="store_true", help="fail a theorem that is only tested")
    group.addoption("--documents", action="store_true", help="check the formulas in every .tex, .md and .ipynb file")
    parser.addini("verify_documents", "patterns of the documents whose formulas are checked", type="args")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    """A document is collected if it is named on the command line, matches `verify_documents`, or with `--documents`."""
    if file_path.suffix.lower() not in (".tex", ".md", ".markdown", ".rmd", ".qmd", ".ipynb"):
        return None
    listed = any(file_path.match(pattern) for pattern in parent.config.getini("verify_documents"))
    if not (listed or parent.config.getoption("documents") or parent.session.isinitpath(file_path)):
        return None
    from verify.documents.collecting import DocumentFile

    return DocumentFile.from_parent(parent, path=file_path)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "theorem: a verify.theorem")


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makeitem(collector: pytest.Collector, name: str, obj: object) -> list[pytest.Item] | None:
    module = sys.modules.get("verify.engine.theorems")
    if module is None:
        return None
    if type(obj) is module.Theorem:
        named: dict[str, Any] = {name: obj}
    elif type(obj) in (list, tuple):
        named = {f"{name}[{i}]": item for i, item in enumerate(obj) if type(item) is module.Theorem}  # type: ignore[arg-type, var-annotated]
    else:
        return None
    return [
        TheoremItem.from_parent(collector, name=t.id or key, theorem=t, variable=name) for key, t in named.items()
    ] or None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    """A theorem that several modules import runs once: in its own module, if that is collected."""
    chosen: dict[int, TheoremItem] = {}
    for item in sorted((item for item in items if isinstance(item, TheoremItem)), key=lambda item: not item.at_home):
        chosen.setdefault(id(item.theorem), item)
    items[:] = [item for item in items if not isinstance(item, TheoremItem) or chosen[id(item.theorem)] is item]


class TheoremFailed(Exception):
    pass


class TheoremItem(pytest.Item):
    def __init__(self, *, theorem: "Theorem", variable: str, **options: Any) -> None:
        super().__init__(**options)
        self.theorem = theorem
        module = self.getparent(pytest.Module)
        self.at_home = module is not None and module.obj.__name__ == theorem.module
        self.extra_keyword_matches.add(variable)
        for mark in ("theorem", *theorem.marks):
            self.add_marker(mark)

    def runtest(self) -> None:
        result = self.theorem.check()
        self.user_properties.append((_VERDICT, str(result.status)))
        if problems := result.problems(self.config.getoption("require_proved")):
            raise TheoremFailed("\n\n".join(problems))

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        return str(excinfo.value) if isinstance(excinfo.value, TheoremFailed) else super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.theorem.line - 1 if self.at_home else 0, f"theorem {self.name}"


def _verdict(report: object) -> str | None:
    return dict(getattr(report, "user_properties", ())).get(_VERDICT) if getattr(report, "when", "") == "call" else None


@pytest.hookimpl(wrapper=True)
def pytest_report_teststatus(report: pytest.TestReport) -> Generator[None, Any, Any]:
    status = yield
    if (verdict := _verdict(report)) and status and status[0] == "passed":
        return status[0], status[1], (f"PASSED ({verdict})", {"green": True})
    return status


def pytest_terminal_summary(terminalreporter: Any) -> None:
    reports = (report for outcome in terminalreporter.stats.values() for report in outcome)
    if counts := Counter(filter(None, map(_verdict, reports))):
        terminalreporter.write_sep("-", "verify: " + ", ".join(f"{n} {verdict}" for verdict, n in counts.most_common()))
