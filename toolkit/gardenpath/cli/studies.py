"""Commands on experiments."""

import sys
from pathlib import Path
from typing import Annotated

import gardenpath
from gardenpath.cli.app import (
    Columns,
    Format,
    Jobs,
    Keep,
    Key,
    Output,
    Pattern,
    TimeUnit,
    Wide,
    app,
    argument,
    check_output,
    key_path,
    listed,
    option,
    pairs,
)


@app.command()
def read(
    raw: Annotated[list[Path], argument("Files or folders.")],
    format: Format = None,
    columns: Columns = None,
    pattern: Pattern = None,
    wide: Wide = None,
    keep: Keep = None,
    time_unit: TimeUnit = None,
    key: Key = None,
    output: Output = None,
) -> None:
    """Raw experiment files to tidy reading times, every word kept."""
    from gardenpath.tables import write_table

    check_output(output, raw)
    names, key = pairs(columns, "--columns"), key_path(key, output, raw)
    times = gardenpath.read(raw, format, names, pattern, wide, listed(keep), time_unit, key)
    write_table(times, output)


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
def init(
    folder: Annotated[Path, argument("Where to put it.")],
    factorial: Annotated[bool, option("A 2 × 2 with fillers.", "--factorial")] = False,
) -> None:
    """Start a study from a template that runs as it stands."""
    study = gardenpath.init(folder, factorial)
    print(f"Wrote {study} and sample files. Next: gardenpath run {study}", file=sys.stderr)
