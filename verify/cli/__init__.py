"""The `verify` command. Each module here holds one family of commands and imports its engine on first use."""

import importlib
import pkgutil
import sys

import click

from verify.cli.shared import BAD_INPUT, INTERRUPTED, cli
from verify.language.errors import InputError


def main() -> None:
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    try:
        sys.exit(cli(prog_name="verify", standalone_mode=False))
    except click.Abort:
        sys.exit(INTERRUPTED)
    except click.ClickException as error:
        error.show()
    except (InputError, OSError) as error:
        print(error, file=sys.stderr)
    sys.exit(BAD_INPUT)
