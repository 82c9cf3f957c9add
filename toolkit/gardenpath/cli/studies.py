"""Commands on experiments."""

import sys
from pathlib import Path
from typing import Annotated

import gardenpath
from gardenpath.cli.app import (
    Columns,
    Jobs,
    Output,
    app,
    argument,
    check_output,
    listed,
    option,
    pairs,
)


@app.command()
def read(
    raw: Annotated[list[Path], argument("Files or folders.")],
    format: Annotated[
        str | None,
        option("ibex, pcibex, linger, jspsych, psychopy or table. Default: by the content."),
    ] = None,
    columns: Columns = None,
    pattern: Annotated[
        str | None, option("Splits a label, as '(?P<condition>[a-z]+)-(?P<item>\\d+)'.")
    ] = None,
    wide: Annotated[
        str | None, option("Matches a wide table's columns of times, as 'region\\d+'.")
    ] = None,
    keep: Annotated[
        str | None, option("Form fields or facts about the reader to keep, as age,ip_hash.")
    ] = None,
    output: Output = None,
) -> None:
    """Raw experiment files to tidy reading times, every word kept."""
    from gardenpath.tables import write_table

    check_output(output, raw)
    write_table(
        gardenpath.read(raw, format, pairs(columns, "--columns"), pattern, wide, listed(keep)),
        output,
    )


@app.command()
def run(
    study: Annotated[Path, argument("A study's TOML file.")],
    data: Annotated[Path | None, option("A folder to look for its files in first.")] = None,
    output: Annotated[
        Path | None, option("The report's folder. Default: reports/NAME.", "--output", "-o")
    ] = None,
    jobs: Jobs = 1,
) -> None:
    """A whole study: read, clean, predict, merge, fit, compare, draw."""
    print(gardenpath.run(study, data, output, jobs), file=sys.stderr)


@app.command()
def init(folder: Annotated[Path, argument("Where to put it.")]) -> None:
    """Start a study from a template that runs as it stands."""
    study = gardenpath.init(folder)
    print(f"Wrote {study} and sample files. Next: gardenpath run {study}", file=sys.stderr)
