"""The `verify` command. Each module here holds one family of commands and imports its engine on first use."""

import importlib
import io
import os
import pkgutil
import signal
import sys
import traceback
from contextlib import suppress
from typing import NoReturn

import click

from verify.cli.shared import BAD_INPUT, BROKEN_PIPE, CRASHED, INTERRUPTED, TERMINATED, cli
from verify.language.errors import InputError
from verify.runtime.parallel import WorkersLost
from verify.runtime.terminal import printable


class _Terminated(KeyboardInterrupt):
    """SIGTERM unwinds as Ctrl-C does, so that workers are stopped and unfinished files removed."""


def _terminate(*_: object) -> NoReturn:
    raise _Terminated


def main() -> None:
    signal.signal(signal.SIGTERM, _terminate)
    streams = [stream for stream in (sys.stdout, sys.stderr) if isinstance(stream, io.TextIOWrapper)]
    for stream in streams:
        # A pipe on Windows has a code page with no ≤ or Σ.
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        status = _run()
        for stream in streams:
            stream.flush()
    except BaseException as error:  # Python would exit with 1, which says "refuted".
        status, message = _failure(error)
        if message:
            with suppress(OSError):
                print(message, file=sys.stderr)
        for stream in streams:
            _flush_or_discard(stream)
    sys.exit(status)


def _run() -> int | str | None:
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    try:
        # On Windows, Click would take the formula a*x for a pattern of file names.
        return cli.main(prog_name="verify", standalone_mode=False, windows_expand_args=False)
    except SystemExit as finished:
        return finished.code
    except click.ClickException as error:
        error.show()
        return BAD_INPUT


def _failure(error: BaseException) -> tuple[int, str]:
    """The exit status, and what to say."""
    match error:
        case click.Abort() if error.__cause__:  # it wraps an interrupt, a broken pipe or an EOFError
            return _failure(error.__cause__)
        case _Terminated():
            return TERMINATED, ""
        case KeyboardInterrupt():
            return INTERRUPTED, ""
        case BrokenPipeError():
            return BROKEN_PIPE, ""
        case InputError() | OSError():
            return BAD_INPUT, str(error)
        case WorkersLost():
            return CRASHED, f"verify: {error}"
        case MemoryError():
            return CRASHED, "verify: out of memory. Use a smaller input, or fewer jobs."
    frame = traceback.extract_tb(error.__traceback__)[-1]
    cause = printable(f"{type(error).__name__}: {error}")
    return CRASHED, f"verify: internal error; please report it. {cause} ({frame.filename}, line {frame.lineno})"


def _flush_or_discard(stream: io.TextIOWrapper) -> None:
    """Python flushes again as it exits, and a failure then would replace the exit status."""
    try:
        stream.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
