"""The command line. Each command imports what it needs, so that --help is instant."""

import logging
import os
import sys

from gardenpath.cli.app import app
from gardenpath.errors import InputError


def main() -> None:
    from gardenpath.cli import models, predictors, studies, train  # noqa: F401  (they register the commands)

    notes = logging.StreamHandler()
    logging.getLogger("gardenpath").addHandler(notes)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    try:
        app()
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    except BrokenPipeError:
        os._exit(0)
