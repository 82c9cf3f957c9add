"""Ibex and PCIbex: the raw JSON, and the CSV in each of its comment styles."""

import csv
import json
import re
from dataclasses import dataclass, field
from functools import lru_cache
from urllib.parse import unquote

from gardenpath.reading.recorder import Recorder, phrase, standard_labels, truth

FIRST_SEVEN = ("Time", "MD5", "Controller name", "Item number", "Element number", "Type", "Group")
CORRECT = "Whether or not answer was correct (NULL if N/A)"
TIMES = ("Reading time", "Reading time to first answer")
# Columns of the controllers themselves; any other was logged by the experiment's script.
_BUILT_IN = {
    *TIMES,
    *[
        "Word number",
        "Word",
        "Newline?",
        "Sentence (or sentence MD5)",
        "Sentence",
        "Comments",
        "Correct",
    ],
    *["PennElementType", "PennElementName", "Parameter", "Value", "EventTime", "Alternative"],
    "Word on (0=left, 1=right)",
    "Total time to correct answer",
}
_RESAVED = re.compile(r'"\d+"([,;\t])|\d+(?:([;\t])|(,) )')


def is_ibex(head: str) -> bool:
    return bool(
        re.search(
            r'^"?# (Results on|Columns below|\.\.\.First 7|The lines below)|^\[(true|false),\d',
            head,
            re.M,
        )
    )


@lru_cache(maxsize=1024)
def _column(comment: str) -> tuple[int, str] | None:
    found = re.match(r"#\s+(?:Col\. )?(\d+)[.:] (.*?)\.*$", comment)
    return (int(found[1]), found[2]) if found else None


@dataclass
class _Comments:
    """The column names that the comments so far give to the next rows."""

    layouts: list[dict[int, str]] = field(default_factory=lambda: [{}])
    rows: int = 0
    _names: list[tuple[str, ...]] = field(default_factory=list)

    def read(self, comment: str) -> None:
        if "Columns below" in comment or "...First 7..." in comment:
            named = re.findall(r"\[(\d+)\] (.*?)(?= -- \[|$)", comment)
            self.layouts = [dict(enumerate(FIRST_SEVEN, 1)) | {int(n): name for n, name in named}]
        elif "in groups of" in comment:
            self.layouts = []
        elif comment.startswith("# Line "):
            self.layouts.append({})
        elif self.layouts and (column := _column(comment)):
            self.layouts[-1][column[0]] = column[1]
        else:
            return
        self.rows, self._names = 0, []

    def next_row(self) -> tuple[str, ...]:
        """PCIbex restates only the columns that changed, and always ends a row with Comments."""
        if not self._names:
            for layout in self.layouts or [{}]:
                names = [layout.get(n, "") for n in range(1, len(layout) + 1)]
                self._names.append(
                    tuple(names[: names.index("Comments") + 1] if "Comments" in names else names)
                )
        self.rows += 1
        return self._names[(self.rows - 1) % len(self._names)]


def read_ibex(text: str, out: Recorder) -> None:
    comments, submission = _Comments(), None
    for line, row in enumerate(text.split("\n"), 1):
        if row.startswith(("#", '"#')):
            submission = None if "# Results on" in row else submission
            comments.read(row.rstrip(",;\t ").strip('"'))
        elif row.startswith("["):
            _read_json(row, line, out)
        elif row.strip(',;" \t'):
            names, fields = comments.next_row(), _fields(row)
            if len(names) <= len(FIRST_SEVEN) - 1:
                raise out.fail(
                    line, "no comment above names this row's columns. Use Ibex's own file."
                )
            if len(fields) < len(names) or names[-1] != "Comments" and any(fields[len(names) :]):
                raise out.fail(
                    line,
                    f"{len(fields)} fields, but the comments name {len(names)}. The line may be "
                    "cut short.",
                )
            # Readers in one lab share the hash, but each sends their results at their own time.
            if submission != fields[:2]:
                submission = fields[:2]
                out.reader(time=fields[0], ip_hash=fields[1])
            _record(names, fields, line, out)


def _fields(row: str) -> list[str]:
    """Ibex itself never quotes a field, but a spreadsheet that has saved its file may."""
    resaved = _RESAVED.match(row)
    if not resaved and '""' not in row:
        return row.split(",")
    delimiter = resaved[resaved.lastindex or 0] if resaved else ","
    return next(csv.reader([row], delimiter=delimiter, skipinitialspace=True))


def _read_json(row: str, line: int, out: Recorder) -> None:
    try:
        names, results = json.loads(row)[2:4]
        rows = [
            (
                ("", "", *(names[at] for at, _ in result)),
                ["", "", *(str(value) for _, value in result)],
            )
            for result in results
        ]
    except (ValueError, TypeError, LookupError):
        raise out.fail(
            line, "this is not a whole Ibex result. The file may be cut short."
        ) from None
    out.reader()
    for columns, fields in rows:
        if len(fields) >= len(FIRST_SEVEN):
            _record(columns, fields, line, out)


@lru_cache(maxsize=256)
def _places(names: tuple[str, ...]) -> dict[str, int]:
    places = {name.rstrip("."): at for at, name in enumerate(names) if at >= len(FIRST_SEVEN)}
    # PCIbex puts a controller's first two columns under Parameter and Value.
    choices = {"time": TIMES, "number": ("Word number", "Parameter"), "text": ("Word", "Value")}
    return places | {
        f" {k}": places[n] for k, options in choices.items() for n in options[::-1] if n in places
    }


def _record(names: tuple[str, ...], fields: list[str], line: int, out: Recorder) -> None:
    at, key = _places(names), fields[3]
    if " time" in at and " text" in at and " number" in at:
        position, labels = out.number(line, fields[at[" number"]], "word number"), {}
        if out.begins_trial(key, position):
            logged = {
                name: unquote(fields[i])
                for name, i in at.items()
                if name[:1] != " " and fields[i] != "NULL"
            }
            labels = {"label": unquote(fields[5]), "number": key, "latin_group": fields[6]}
            labels |= standard_labels(logged, _BUILT_IN)
        word = phrase(unquote(fields[at[" text"]]))
        chose = truth(fields[at["Correct"]]) if "Alternative" in at and "Correct" in at else None
        out.word(line, key, position, word, fields[at[" time"]], labels, chose)
    elif CORRECT in at:
        out.question(fields[at[CORRECT]], key)
    elif "Field name" in at and "Field value" in at:
        out.readers[-1][unquote(fields[at["Field name"]])] = unquote(fields[at["Field value"]])
    elif "Word number" in at or any(name in at for name in TIMES):
        raise out.fail(line, "the comments do not name all of word number, word and reading time.")
