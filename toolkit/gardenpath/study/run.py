"""Run a study: read, clean, predict, merge, fit, compare, draw."""

import platform
from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from importlib.metadata import version
from pathlib import Path
from textwrap import shorten
from typing import Any

import pandas as pd

from gardenpath import __version__, constants
from gardenpath.errors import InputError
from gardenpath.files import NORMS, model_digest
from gardenpath.predictors.explain import explanation
from gardenpath.predictors.predict import batches, make_job
from gardenpath.report.content import Report, Section, name_apart
from gardenpath.report.data import data_section
from gardenpath.report.folder import write_report
from gardenpath.report.item_effects import effects_section
from gardenpath.report.labels import Labels
from gardenpath.report.models import model_sections
from gardenpath.report.output import Output, default_folder
from gardenpath.report.predictors import predictor_sections
from gardenpath.report.replication import narayanan_jurafsky as nj_report
from gardenpath.report.replication import pado_keller_crocker as pkc_report
from gardenpath.report.scoreboard import scoreboard_sections
from gardenpath.stats.formula import expand
from gardenpath.study.accounting import account_for
from gardenpath.study.dataset import Dataset, load_dataset
from gardenpath.study.item_effects import item_effects
from gardenpath.study.models import fit_model
from gardenpath.study.predictor_tests import compare_predictors
from gardenpath.study.privacy import refuse_sentences
from gardenpath.study.replication import narayanan_jurafsky, pado_keller_crocker
from gardenpath.study.sample import responses
from gardenpath.study.scoreboard import score
from gardenpath.study.spec import Study, StudyFile, read_study
from gardenpath.study.term_effects import with_sizes

PAPERS: dict[str, tuple[Callable[..., Any], Callable[[Any], list[Section]]]] = {
    "narayanan-jurafsky-2004": (narayanan_jurafsky.replicate, nj_report.sections),
    "pado-keller-crocker-2006": (pado_keller_crocker.replicate, pkc_report.sections),
}
LIBRARIES = ("numpy", "pandas", "scipy", "statsmodels", "pomegranate", "numba", "wordfreq")
SAMPLERS = ("nutpie", "arviz")
MOST_BROWSED = 1000
LONGEST_NAME = 400  # characters, since each word of a passage repeats it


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
    """Files are looked for in `data`, then beside the study. `output` defaults to reports/NAME.

    >>> times.to_csv("times.csv", index=False)
    >>> with open("pilot.toml", "w") as file:
    ...     print("data.reading_times = 'times.csv'", file=file)
    ...     print("analysis.predictors = []", file=file)
    >>> gp.run("pilot.toml").report.as_posix()
    'reports/pilot/report.html'
    """
    path = Path(study) / "study.toml" if Path(study).is_dir() else Path(study)
    if data and not Path(data).is_dir():
        raise InputError(f"{data}: no such folder. Check the path given for the data.")
    spec = read_study(path)
    folder = Path(output) if output else default_folder(path, spec.title or path.stem)
    place = Output(folder, path, spec.data.restricted)
    job = Study(spec, path, place, Path(data) if data else None, jobs, {path.name: path})
    job.find_inputs()
    place.prepare()
    report = _report(job)
    libraries = LIBRARIES + (SAMPLERS if any(model.bayes for model in spec.models) else ())
    report.provenance = {
        "versions": {
            "gardenpath": __version__,
            "python": platform.python_version(),
            **{n: version(n) for n in libraries},
        },
        "bundled models": model_digest(NORMS),
        "constants": constants.recorded(),
        "seed": job.spec.seed,
        "simulated": report.simulated,
        "inputs (SHA-256)": {name: model_digest(file) for name, file in job.inputs.items()},
    }
    name_apart(report.sections)
    write_report(report, place)
    tables = {name: table.frame for name, table in report.tables.items()}
    fits = {name: fit for section in report.sections for name, fit in section.fits.items()}
    return StudyResults(folder / "report.html", report.summary, tables, fits, report.data)


def _report(study: Study) -> Report:
    spec, labels = study.spec, Labels(study.spec.labels)
    report = Report(
        spec.title or study.path.stem,
        [],
        {},
        spec.data.credit,
        bool(spec.data.simulate),
        spec.data.restricted,
        labels=labels,
    )
    if spec.replication:
        replicate, worded = PAPERS[spec.replication.paper]
        report.sections = worded(replicate(study, spec.replication))
        return report
    if spec.scoreboard:
        report.sections = scoreboard_sections(score(study, spec.scoreboard))
        return report
    dataset = load_dataset(study)
    report.private = dataset.private
    try:
        refuse_sentences(study, dataset, _listed(spec))
        report.sections = [data_section(account_for(study, dataset), labels)]
    except InputError as error:
        raise InputError(f"{study.path}: {error}") from None
    if spec.effects:
        if "rt" not in dataset.measures:
            raise InputError(
                f"{study.path}: [effects] compares one time with the model's. Name it under "
                '[data], as columns = { rt = "go_past" }.'
            )
        report.sections.append(effects_section(item_effects(study, dataset, spec.effects)))
    for model in spec.models:
        report.sections += model_sections(model.name, *fit_model(study, dataset, model), labels)
    if spec.analysis.predictors or spec.analysis.theories:
        report.sections += _predictor_sections(study, dataset, labels)
    report.data, report.explained = dataset.rows, _explained(study, dataset.stimuli)
    report.unexplained = max(len(dataset.stimuli) - MOST_BROWSED, 0)
    return report


def _listed(spec: StudyFile) -> list[str]:
    """The variables whose levels the report names, outside the study's own models."""
    terms = [*spec.analysis.predictors, *(spec.analysis.baseline or ())]
    columns = [spec.analysis.facet, "condition"]
    if spec.effects:
        columns += ["item", spec.effects.group]
    variables = [variable for text in terms for term in expand(text) for variable in term]
    return [*variables, *(f"`{name}`" for name in columns if name)]


def _predictor_sections(study: Study, dataset: Dataset, labels: Labels) -> list[Section]:
    analysis, seed = study.spec.analysis, study.spec.seed
    try:
        tests = [compare_predictors(dataset, analysis, r, seed) for r in responses(study, dataset)]
    except InputError as error:
        raise InputError(f"{study.path}, [analysis]: {error}") from None
    return predictor_sections([with_sizes(test, dataset.measures) for test in tests], labels)


def _explained(study: Study, stimuli: pd.DataFrame) -> pd.DataFrame:
    job, parts = make_job(stimuli, predictors="flip", **study.options()), []
    for part in batches(stimuli.head(MOST_BROWSED)):
        names = [
            shorten(f"{i} {c}: {s}".replace(" : ", ": "), LONGEST_NAME, placeholder=" …")
            for i, c, s in part[["item", "condition", "sentence"]].fillna("").to_numpy()
        ]
        table = explanation(job.words(part))
        parts.append(table.assign(stimulus=[names[at] for at in table["sentence"]]))
    return pd.concat(parts)
