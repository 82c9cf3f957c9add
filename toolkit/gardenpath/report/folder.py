"""Write a report and everything that goes beside it."""

import json
from base64 import b64encode
from pathlib import Path

import numpy as np

from gardenpath.files import write_text
from gardenpath.report import html
from gardenpath.report.content import Plot, Report
from gardenpath.report.output import PRIVATE, Output
from gardenpath.report.r_script import r_script
from gardenpath.report.tables import latex, write_word
from gardenpath.report.theme import FORMATS, save_figure, themed
from gardenpath.tables import write_table


def write_report(report: Report, output: Output) -> None:
    with output.replacing() as folder:
        _write(report, folder)


def _write(report: Report, folder: Path) -> None:
    plots = [
        part for section in report.sections for part in section.parts if isinstance(part, Plot)
    ]
    images = {
        plot.name: _draw(
            plot, [folder / f"figures/{plot.name}{f}" for f in FORMATS], report.simulated
        )
        for plot in plots
    }
    for table in report.tables.values():
        frame = table.frame.assign(simulated=True) if report.simulated else table.frame
        write_table(frame, folder / f"tables/{table.name}.csv")
        write_text(
            folder / f"tables/{table.name}.tex", latex(report.shown(table), report.caption(table))
        )
    write_word(
        [(report.caption(t), report.shown(t)) for t in report.tables.values()],
        folder / "tables/tables.docx",
    )

    for name, frame in report.private.items():
        write_table(frame, folder / PRIVATE / f"{name}.csv")
    hidden = f"{PRIVATE}/" if report.restricted else ""
    if report.restricted:
        write_text(folder / f"{PRIVATE}/items.html", html.page(report, [], {}, items=True))
    if report.data is not None:
        fits = {name: fit for section in report.sections for name, fit in section.fits.items()}
        samples = {name: tuple(fit.design.data.index.tolist()) for name, fit in fits.items()}
        columns = {rows: f"sample_{n}" for n, rows in enumerate(dict.fromkeys(samples.values()), 1)}
        made = {name: x for fit in fits.values() for name, x in fit.design.data.items()}
        marked = report.data.assign(
            **{name: values for name, values in made.items() if name not in report.data},
            **{name: report.data.index.isin(rows) * 1 for rows, name in columns.items()},
        )
        write_table(
            marked.assign(simulated=True) if report.simulated else marked,
            folder / f"{hidden}merged.csv",
        )
        rows = {name: columns[sample] for name, sample in samples.items()}
        write_text(
            folder / "refit.R", r_script(fits, rows, f"{hidden}merged.csv", report.simulated)
        )
    write_text(folder / "methods.txt", html.methods(report) + "\n")
    write_text(folder / "provenance.json", json.dumps(report.provenance, indent=1) + "\n")
    write_text(
        folder / "report.html",
        html.page(report, report.sections, images, items=not report.restricted),
    )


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
