"""Run a study: read, clean, predict, merge, fit, compare, draw."""

import platform
from dataclasses import dataclass
from html import escape
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from gardenpath import __version__
from gardenpath.errors import InputError
from gardenpath.files import NORMS, model_digest, write_text
from gardenpath.predictors.batch import Batch
from gardenpath.predictors.explain import explain_batch
from gardenpath.predictors.predict import batches, make_job
from gardenpath.report.content import Report
from gardenpath.report.folder import write_report
from gardenpath.study.accounting import data_section
from gardenpath.study.dataset import load_dataset
from gardenpath.study.item_effects import effects_section
from gardenpath.study.models import model_section
from gardenpath.study.predictor_tests import predictor_section
from gardenpath.study.replication import narayanan_jurafsky, pado_keller_crocker
from gardenpath.study.spec import Study, read_study

PAPERS = {
    "narayanan-jurafsky-2004": narayanan_jurafsky,
    "pado-keller-crocker-2006": pado_keller_crocker,
}
LIBRARIES = ("numpy", "pandas", "scipy", "statsmodels", "pomegranate", "numba", "wordfreq")
MOST_BROWSED = 1000


@dataclass(frozen=True, repr=False)
class StudyResults:
    report: Path
    findings: list[str]
    tables: dict[str, pd.DataFrame]
    fits: dict[str, Any]
    data: pd.DataFrame | None

    def __repr__(self) -> str:
        return "\n".join([*self.findings, f"Report: {self.report}"])

    def _repr_html_(self) -> str:
        items = "".join(f"<li>{escape(finding)}</li>" for finding in self.findings)
        return f"<ul>{items}</ul><p>Report: <code>{escape(str(self.report))}</code></p>"


def run(
    study: str | Path,
    data: str | Path | None = None,
    output: str | Path | None = None,
    jobs: int = 1,
) -> StudyResults:
    """Files are looked for in `data`, then beside the study. `output` defaults to reports/NAME."""
    path = Path(study) / "study.toml" if Path(study).is_dir() else Path(study)
    if data and not Path(data).is_dir():
        raise InputError(f"{data}: no such folder. Check the path given for the data.")
    name = path.resolve().parent.name if path.stem == "study" else path.stem
    folder = Path(output or Path("reports", name))
    job = Study(
        read_study(path), path, folder, Path(data) if data else None, jobs, {path.name: path}
    )
    report = _report(job)
    report.provenance = {
        "versions": {
            "gardenpath": __version__,
            "python": platform.python_version(),
            **{n: version(n) for n in LIBRARIES},
        },
        "bundled models": model_digest(NORMS),
        "seed": job.spec.seed,
        "simulated": report.simulated,
        "inputs (SHA-256)": {name: model_digest(file) for name, file in job.inputs.items()},
    }
    inputs = [
        file
        for found in job.inputs.values()
        for file in (found.iterdir() if found.is_dir() else [found])
    ]
    write_report(report, folder, inputs)
    write_text(folder / ".gardenpath" / ".gitignore", "*\n")
    tables = {name: table.frame for name, table in report.tables.items()}
    fits = {name: fit for section in report.sections for name, fit in section.fits.items()}
    findings = ["The reading times are simulated."] * report.simulated + report.findings
    return StudyResults(folder / "report.html", findings, tables, fits, report.data)


def _report(study: Study) -> Report:
    spec = study.spec
    report = Report(
        spec.title or study.path.stem,
        [],
        {},
        spec.data.credit,
        bool(spec.data.simulate),
        spec.data.restricted,
    )
    if spec.replication:
        report.sections = PAPERS[spec.replication.paper].sections(study, spec.replication)
        return report
    dataset = load_dataset(study)
    report.sections = [data_section(study, dataset)]
    if spec.effects:
        report.sections.append(effects_section(study, dataset, spec.effects))
    report.sections += [model_section(study, dataset, model) for model in spec.models]
    if spec.analysis.predictors or spec.analysis.theories:
        report.sections.append(predictor_section(study, dataset))
    report.data, report.explained = dataset.rows, _explained(study, dataset.stimuli)
    if len(dataset.stimuli) > MOST_BROWSED:
        report.sections[0].parts.append(
            f"The item browser shows the first {MOST_BROWSED:,} sentences."
        )
    return report


def _explained(study: Study, stimuli: pd.DataFrame) -> pd.DataFrame:
    job, parts = make_job(stimuli, predictors="flip", **study.options()), []
    for part in batches(stimuli.head(MOST_BROWSED)):
        names = [
            f"{i} {c}: {s}".replace(" : ", ": ")
            for i, c, s in part[["item", "condition", "sentence"]].fillna("").to_numpy()
        ]
        table = explain_batch(Batch(job, part))
        parts.append(table.assign(stimulus=[names[at] for at in table["sentence"]]))
    return pd.concat(parts)
