"""Write a report and everything that goes beside it."""

import json
from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from gardenpath.files import refuse_overwrite, write_text
from gardenpath.report import html
from gardenpath.report.content import Plot, Report
from gardenpath.report.r_script import r_script
from gardenpath.report.tables import latex, write_word
from gardenpath.report.theme import FORMATS, save_figure, themed
from gardenpath.tables import write_table

PRIVATE = "private"
LISTING = ".gardenpath/written.json"


def write_report(report: Report, folder: Path, inputs: Sequence[Path]) -> None:
    written: list[str] = []

    def place(name: str) -> Path:
        refuse_overwrite(folder / name, inputs)
        written.append(name)
        return folder / name

    plots = [
        part for section in report.sections for part in section.parts if isinstance(part, Plot)
    ]
    images = {
        plot.name: _draw(
            plot, [place(f"figures/{plot.name}{f}") for f in FORMATS], report.simulated
        )
        for plot in plots
    }
    for table in report.tables.values():
        frame = table.frame.assign(simulated=True) if report.simulated else table.frame
        write_table(frame, place(f"tables/{table.name}.csv"))
        write_text(place(f"tables/{table.name}.tex"), latex(table.frame, report.caption(table)))
    write_word(
        [(report.caption(t), t.frame) for t in report.tables.values()], place("tables/tables.docx")
    )

    hidden = f"{PRIVATE}/" * report.restricted
    if report.restricted:
        write_text(place(f"{PRIVATE}/.gitignore"), "*\n")
        write_text(place(f"{PRIVATE}/items.html"), html.page(report, [], {}, items=True))
    if report.data is not None:
        fits = {name: fit for section in report.sections for name, fit in section.fits.items()}
        samples = {name: tuple(fit.design.data.index) for name, fit in fits.items()}
        columns = {rows: f"sample_{n}" for n, rows in enumerate(dict.fromkeys(samples.values()), 1)}
        marked = report.data.assign(
            **{name: report.data.index.isin(rows) * 1 for rows, name in columns.items()}
        )
        write_table(
            marked.assign(simulated=True) if report.simulated else marked,
            place(f"{hidden}merged.csv"),
        )
        rows = {name: columns[sample] for name, sample in samples.items()}
        write_text(place("refit.R"), r_script(fits, rows, f"{hidden}merged.csv", report.simulated))
    write_text(place("methods.txt"), html.methods(report) + "\n")
    write_text(place("provenance.json"), json.dumps(report.provenance, indent=1) + "\n")
    write_text(
        place("report.html"),
        html.page(report, report.sections, images, items=not report.restricted),
    )
    _remove_stale(folder, written, inputs)


@themed
def _draw(plot: Plot, paths: list[Path], simulated: bool) -> str:
    import matplotlib.pyplot as plt

    figure = np.ravel(plot.draw())[0].figure
    if simulated:
        figure.suptitle("Simulated data", x=0.01, ha="left", fontsize=7, color="0.35")
    for path in paths:
        save_figure(figure, path)
        figure.set_layout_engine("none")  # laid out once, for every format
    plt.close(figure)
    return b64encode(paths[0].read_bytes()).decode()


def _remove_stale(folder: Path, written: list[str], inputs: Sequence[Path]) -> None:
    """A figure or table that an earlier run wrote, and this one did not, would mislead."""
    listing, kept = folder / LISTING, {path.resolve() for path in inputs}
    for name in set(json.loads(listing.read_text()) if listing.exists() else ()) - set(written):
        path = (folder / name).resolve()
        if path.is_relative_to(folder.resolve()) and path not in kept:
            path.unlink(missing_ok=True)
    write_text(listing, json.dumps(written))
