"""Tables for a manuscript: rounded, and as LaTeX and Word."""

import math
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from gardenpath.files import atomic

MOST_DECIMALS = 6  # anything smaller is a rounding error or a variance at its bound
WRAPPED = 30  # characters: longer text goes on to further lines
CELL_MARGINS, CHARACTER = 0.19, 0.085  # inches in Word, even under a wider font than Times
_LATEX = {
    **{c: f"\\{c}" for c in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"},
    **{"δ": r"$\delta$", "χ": r"$\chi$", "ρ": r"$\rho$", "²": "$^2$", "−": "$-$", "≥": r"$\geq$"},
    **{"×": r"$\times$", "∞": r"$\infty$", "±": r"$\pm$"},
}


def p_value(p: float) -> str:
    return "< .001" if p < 0.001 else f"{p:.3f}".removeprefix("0")


def p_text(p: float) -> str:
    return f"p {p_value(p)}" if p < 0.001 else f"p = {p_value(p)}"


def rounded(value: float, decimals: int | None = None) -> str:
    """To three figures unless told, with no exponent and a true minus sign."""
    if not math.isfinite(value):
        return "undefined" if math.isnan(value) else "∞" if value > 0 else "−∞"
    if decimals is None:
        size = abs(round(value, MOST_DECIMALS))
        decimals = min(max(2 - math.floor(math.log10(size)), 0), MOST_DECIMALS) if size else 0
    return f"{round(value, decimals) + 0.0:.{decimals}f}".replace("-", "−")


def _cell(column: str, value: Any) -> str:
    if pd.isna(value):
        return ""
    if not isinstance(value, float):
        return re.sub(r"[\x00-\x1f]", " ", str(value))
    if column == "p":
        return p_value(value)
    return rounded(value, 0 if value.is_integer() else 1 if abs(value) >= 10 else None)


def formatted(frame: pd.DataFrame) -> list[list[str]]:
    """The header and the rows, as text."""
    header = [str(name) for name in frame.columns]
    return [
        [_cell("", h) for h in header],
        *(list(map(_cell, header, row)) for row in frame.itertuples(index=False)),
    ]


def numeric(frame: pd.DataFrame) -> list[bool]:
    return [pd.api.types.is_numeric_dtype(kind) for kind in frame.dtypes]


def widths(frame: pd.DataFrame) -> list[int]:
    """Each column's longest cell, in characters."""
    return [max(map(len, cells)) for cells in zip(*formatted(frame), strict=True)]


def latex(frame: pd.DataFrame, caption: str) -> str:
    """Needs the packages array, booktabs and graphicx. A table too wide is shrunk to fit."""

    def escaped(text: str) -> str:
        return text.translate(str.maketrans(_LATEX))

    header, *rows = (" & ".join(map(escaped, row)) + r" \\" for row in formatted(frame))
    columns = "".join(
        "r" if right else "l" if width <= WRAPPED else r">{\raggedright\arraybackslash}p{5cm}"
        for right, width in zip(numeric(frame), widths(frame), strict=True)
    )
    start = [
        r"\begin{table}",
        rf"\caption{{{escaped(caption)}}}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{columns}}}",
    ]
    end = [r"\bottomrule", r"\end{tabular}}", r"\end{table}", ""]
    return "\n".join([*start, r"\toprule", header, r"\midrule", *rows, *end])


def _inches(frame: pd.DataFrame) -> list[float]:
    """On a line of 6.5 inches. Each column has room for its longest word, since neither a word nor
    a number should break, and shares what is left by how much more it could use."""
    header, *rows = formatted(frame)
    words = [
        [*name.split(), *(cells if right else " ".join(cells).split())]
        for name, right, *cells in zip(header, numeric(frame), *rows, strict=True)
    ]
    least = CELL_MARGINS + CHARACTER * pd.Series([max(map(len, w), default=0) for w in words])
    wanted = CELL_MARGINS + CHARACTER * pd.Series(widths(frame))
    room, more = 6.5 - least.sum(), (wanted - least).clip(lower=0)
    if room <= 0:
        return (least * 6.5 / least.sum()).tolist()
    return (least + more * room / max(more.sum(), room)).tolist()


def write_word(tables: Iterable[tuple[str, pd.DataFrame]], path: Path) -> None:
    from docx import Document
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.oxml import OxmlElement
    from docx.oxml.ns import qn
    from docx.shared import Inches, Pt, RGBColor

    document = Document()
    document.styles["Normal"].font.size = Pt(9)
    document.styles["Normal"].font.name = "Times New Roman"
    document.styles["Caption"].font.color.rgb = RGBColor(0, 0, 0)
    page = document.sections[0]
    page.left_margin = page.right_margin = Inches(1)
    for number, (caption, frame) in enumerate(tables, 1):
        title = document.add_paragraph(_cell("", f"Table {number}. {caption}"), style="Caption")
        title.paragraph_format.keep_with_next = True
        table = document.add_table(0, len(frame.columns), style="Light Shading")
        table.autofit = False
        look = table._tbl.tblPr.find(qn("w:tblLook"))  # rules above and below, and no bands
        look.attrib.update({qn("w:val"): "0620", qn("w:firstColumn"): "0", qn("w:noHBand"): "1"})
        for column, width in zip(table.columns, _inches(frame), strict=True):
            column.width = Inches(width)
        for row in formatted(frame):
            for cell, text, right in zip(table.add_row().cells, row, numeric(frame), strict=True):
                cell.text = text
                cell.paragraphs[0].alignment = WD_ALIGN_PARAGRAPH.RIGHT if right else None
        table.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))  # on each page
        document.add_paragraph()
    with atomic(path) as scratch:
        document.save(str(scratch))
