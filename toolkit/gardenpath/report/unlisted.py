"""Know a report's files without their hashes: 0.1.0 kept none, and a copy may have lost them."""

import json
from base64 import b64encode
from html import unescape
from pathlib import Path
from typing import Any

OLD_LISTING = ".gardenpath/written.json"
_SIGNS = {
    "refit.R": b"# Refits the study's models.",
    "merged.csv": b",excluded,",
    "private/merged.csv": b",excluded,",
    "private/items.html": b"<!doctype html>",
}


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None


def _start(path: Path) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.readline()


def _page(folder: Path) -> str:
    """The report, if it is one of ours."""
    provenance, page = read_json(folder / "provenance.json"), folder / "report.html"
    ours = isinstance(provenance, dict) and "bundled models" in provenance and page.is_file()
    text = page.read_text(encoding="utf-8", errors="replace") if ours else ""
    return text if '<ul id="findings">' in text else ""


def files_of_report(folder: Path) -> list[str]:
    names = read_json(folder / OLD_LISTING)
    if not isinstance(names, list):
        names = _shown_by(_page(folder), folder)
    return [n for n in names if n != "private/.gitignore" and (folder / str(n)).is_file()]


def _shown_by(page: str, folder: Path) -> list[str]:
    if not page:
        return []
    names = ["report.html", "provenance.json", "methods.txt", "tables/tables.docx"]
    names += [name for name, sign in _SIGNS.items() if sign in _start(folder / name)]
    for figure in folder.glob("figures/*.svg"):
        if f'base64,{b64encode(figure.read_bytes()).decode()}"' in page:
            names += [f"figures/{figure.stem}.{suffix}" for suffix in ("svg", "pdf", "png")]
    for table in folder.glob("tables/*.tex"):
        header = _start(table.with_suffix(".csv")).decode(errors="replace").split(",")[0].strip()
        if _start(table).strip() == rb"\begin{table}" and f">{header}</th>" in page:
            names += [f"tables/{table.stem}.{suffix}" for suffix in ("tex", "csv")]
    return names


def is_report_of(folder: Path, study_digest: str, title: str) -> bool:
    page = _page(folder)
    return study_digest in page or f"<title>{title}</title>" in unescape(page)
