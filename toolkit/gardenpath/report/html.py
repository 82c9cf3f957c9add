"""The report as one page that needs no network."""

import json
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader

from gardenpath.report.content import Report, Section
from gardenpath.report.tables import formatted, numeric

VISIBLE = 0.005


def methods(report: Report) -> str:
    sentences = [sentence for section in report.sections for sentence in section.methods]
    if report.simulated:
        sentences.insert(0, "The reading times were simulated.")
    return " ".join(dict.fromkeys(sentences))


def page(report: Report, sections: list[Section], images: dict[str, str], items: bool) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, trim_blocks=True
    )
    return environment.get_template("report.html.j2").render(
        report=report,
        sections=sections,
        images=images,
        items=_items(report.explained) if items and report.explained is not None else [],
        methods=methods(report),
        provenance=json.dumps(report.provenance, indent=1, ensure_ascii=False),
        formatted=formatted,
        numeric=numeric,
    )


def marks(row: Any) -> str:
    return " ".join(name for name in ("flip", "conflict") if getattr(row, name))


def _items(explained: pd.DataFrame) -> list[dict[str, Any]]:
    sentences: dict[str, dict[int, Any]] = {}
    shown = explained[explained["live"] & (explained["posterior"] >= VISIBLE)]
    row: Any
    for row in shown.sort_values(["position", "focus"], ascending=[True, False]).itertuples():
        word = [row.word, f"{row.surprisal:.1f}", f"{row.delta:.2f}", marks(row)]
        label = f"{row.pivot}: {row.interpretation}" if row.pivot else row.interpretation
        reading = [
            label,
            row.roles,
            *(f"{p:.2f}" for p in (row.syntax, row.valence, row.posterior)),
        ]
        sentences.setdefault(row.stimulus, {}).setdefault(row.position, [word, []])[1].append(
            reading
        )
    return [{"name": name, "words": list(words.values())} for name, words in sentences.items()]
