"""Tables for a manuscript: rounded, and as LaTeX and Word."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from gardenpath.files import atomic

_LATEX = {
    **{c: f"\\{c}" for c in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"},
    **{"δ": r"$\delta$", "χ": r"$\chi$", "ρ": r"$\rho$", "²": "$^2$", "−": "$-$", "≥": r"$\geq$"},
}


def p_value(p: float) -> str:
    return "< .001" if p < 0.001 else f"{p:.3f}".removeprefix("0")


def p_text(p: float) -> str:
    return f"p {p_value(p)}" if p < 0.001 else f"p = {p_value(p)}"


def _cell(column: str, value: Any) -> str:
    if pd.isna(value):
        return ""
    if not isinstance(value, float):
        return re.sub(r"[\x00-\x1f]", " ", str(value))
    if column == "p":
        return p_value(value)
    if value.is_integer():
        return f"{value:.0f}"
    return (
        f"{value:.1f}"
        if abs(value) >= 10
        else f"{value:#.3g}"
        if abs(value) >= 1e-4
        else f"{value:.1e}"
    )


def formatted(frame: pd.DataFrame) -> list[list[str]]:
    """The header and the rows, as text."""
    header = [str(name) for name in frame.columns]
    return [
        [_cell("", h) for h in header],
        *(list(map(_cell, header, row)) for row in frame.itertuples(index=False)),
    ]


def numeric(frame: pd.DataFrame) -> list[bool]:
    return [pd.api.types.is_numeric_dtype(kind) for kind in frame.dtypes]


def latex(frame: pd.DataFrame, caption: str) -> str:
    """Needs the booktabs package."""

    def escaped(text: str) -> str:
        return text.translate(str.maketrans(_LATEX))

    header, *rows = (" & ".join(map(escaped, row)) + r" \\" for row in formatted(frame))
    columns = "".join("lr"[right] for right in numeric(frame))
    start = [
        r"\begin{table}",
        rf"\caption{{{escaped(caption)}}}",
        rf"\begin{{tabular}}{{{columns}}}",
    ]
    end = [r"\bottomrule", r"\end{tabular}", r"\end{table}", ""]
    return "\n".join([*start, r"\toprule", header, r"\midrule", *rows, *end])


def write_word(tables: Iterable[tuple[str, pd.DataFrame]], path: Path) -> None:
    from docx import Document
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.shared import Pt

    document = Document()
    document.styles["Normal"].font.size = Pt(9)
    for number, (caption, frame) in enumerate(tables, 1):
        document.add_paragraph(_cell("", f"Table {number}. {caption}"), style="Caption")
        table = document.add_table(0, len(frame.columns), style="Light Shading")
        for row in formatted(frame):
            for cell, text, right in zip(table.add_row().cells, row, numeric(frame), strict=True):
                cell.text = text
                cell.paragraphs[0].alignment = WD_ALIGN_PARAGRAPH.RIGHT if right else None
        document.add_paragraph()
    with atomic(path) as scratch:
        document.save(str(scratch))
