"""The command line. Each command imports what it needs, so that --help is instant."""

import atexit
import gc
import logging
import os
import sys

from gardenpath.caches import house_libraries
from gardenpath.cli.app import app
from gardenpath.errors import InputError


def main() -> None:
    # Importing them registers the commands.
    from gardenpath.cli import models, planning, predictors, studies, train  # noqa: F401

    # Torch alone makes a million lasting objects, and the collector would walk them over and over.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    house_libraries()
    logging.getLogger("gardenpath").addHandler(logging.StreamHandler())
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    try:
        app()
    except InputError as error:
        print("Error:", *str(error).splitlines(), file=sys.stderr)
        sys.exit(2)
    except BrokenPipeError:
        os._exit(0)
