"""The application, and the options that its commands share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from gardenpath import __version__
from gardenpath.errors import InputError, choose
from gardenpath.files import refuse_overwrite

SETTINGS: dict[str, Any] = {
    "no_args_is_help": True,
    "rich_markup_mode": None,
    "pretty_exceptions_enable": False,
}
app = typer.Typer(
    add_completion=False, context_settings={"help_option_names": ["-h", "--help"]}, **SETTINGS
)


def option(help: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, help=help, **settings)


def argument(help: str) -> Any:
    return typer.Argument(help=help, show_default=False)


Output = Annotated[
    Path | None,
    option(
        "A .csv, .tsv, .xlsx or .parquet file. Default: CSV on standard output.", "--output", "-o"
    ),
]
Jobs = Annotated[int, option("Cores to use, or -1 for all.", "--jobs", "-j")]
Scheduler = Annotated[
    str | None, option("A Dask scheduler's address (extra [cluster]).", metavar="ADDRESS")
]
Seed = Annotated[int, option("For the random numbers.", min=0)]
Plot = Annotated[Path | None, option("Also draw it, to a .svg, .pdf or .png file.")]
Columns = Annotated[str | None, option("Your names for our columns, as rt=RT,subject=ID.")]
Format = Annotated[
    str | None,
    option(
        "ibex, pcibex, linger, jspsych, psychopy, gorilla, eyelink or table. "
        "Default: by the content."
    ),
]
Pattern = Annotated[
    str | None, option("Splits a label, as '(?P<condition>[a-z]+)-(?P<item>\\d+)'.")
]
Wide = Annotated[str | None, option("Matches a wide table's columns of times, as 'region\\d+'.")]
Keep = Annotated[str | None, option("Facts about the reader to keep in the table, as age,ip_hash.")]
TimeUnit = Annotated[str | None, option("What the file's times are in: s, ms or us.")]
Key = Annotated[
    Path | None,
    option("Where to write who each reader is. Default with -o: private/NAME-readers.csv."),
]
Norms = Annotated[
    Path | None, option("Your ratings and verb biases, which override the bundled models.")
]
Region = Annotated[str | None, option("The disambiguating region's name.")]


def _version(wanted: bool) -> None:
    if wanted:
        print(f"gardenpath {__version__}")
        raise typer.Exit


@app.callback()
def _main(
    version: Annotated[
        bool, option("Show the version.", "--version", callback=_version, is_eager=True)
    ] = False,
) -> None:
    """Sentence-processing predictors for any English sentence, tested against reading times."""


def listed(text: str | None) -> list[str]:
    return [part.strip() for part in (text or "").split(",") if part.strip()]


def pairs(text: str | None, flag: str, kind: type = str) -> dict[str, Any]:
    try:
        return {
            name.strip(): kind(value.strip())
            for name, value in (part.split("=", 1) for part in listed(text))
        }
    except ValueError:
        value = "NUMBER" if kind is float else "VALUE"
        raise InputError(
            f"{flag} is '{text}'. Write it as NAME={value}, with commas between several."
        ) from None


def check_output(
    output: Path | None, inputs: Iterable[str | Path | None], plot: Path | None = None
) -> None:
    """Before the work, so that a bad name costs nothing. `inputs` are files or whole folders."""
    from gardenpath.tables import output_format

    output_format(output)
    if plot:
        choose(plot.suffix.lower(), (".svg", ".pdf", ".png"), "figure format")
    inputs = list(inputs)
    for path in (output, plot):
        refuse_overwrite(path, inputs)


def key_path(
    key: Path | None, output: Path | None, inputs: Iterable[str | Path | None]
) -> Path | None:
    """Where the readers' key goes: as given, or in `private/` beside the output."""
    if key is None and output is not None:
        # Two outputs that differ only in their format may hold different readers.
        name = output.name.removesuffix(".csv")
        key = output.parent / "private" / f"{name}-readers.csv"
    check_output(key, inputs)
    if key and output and key.resolve() == output.resolve():
        raise InputError(f"{key} is both the output and the key. Choose another name for one.")
    return key


def draw(name: str, table: Any, path: Path) -> None:
    from gardenpath.report import figures
    from gardenpath.report.theme import save_figure

    save_figure(getattr(figures, name)(table).figure, path)
