"""Has pytest collect the chapters, whose names do not start with `test_`."""

from pathlib import Path

import pytest

from proofs_checks import CHAPTERS


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Module | None:
    # A file that is named on the command line is collected by pytest itself.
    if file_path.suffix == ".py" and file_path.stem in CHAPTERS and not parent.session.isinitpath(file_path):
        return pytest.Module.from_parent(parent, path=file_path)
    return None
