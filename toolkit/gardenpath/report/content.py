"""What a report holds."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

import pandas as pd

from gardenpath.report.labels import PLAIN, Labels


@dataclass(frozen=True)
class Table:
    name: str
    caption: str
    frame: pd.DataFrame
    terms: dict[str, str] = field(default_factory=dict)  # in words, for R's names in the frame


@dataclass(frozen=True)
class Plot:
    name: str
    caption: str
    draw: Callable[[], Any]  # returns its axes


@dataclass(frozen=True)
class Printout:
    text: str


@dataclass
class Section:
    title: str
    parts: list[str | Table | Plot | Printout] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)
    methods: list[str] = field(default_factory=list)
    fits: dict[str, Any] = field(default_factory=dict)  # to refit in R
    alarms: list[str] = field(default_factory=list)  # findings that come before all others


@dataclass
class Report:
    title: str
    sections: list[Section]
    provenance: dict[str, Any]
    credit: str = ""
    simulated: bool = False
    restricted: bool = False  # the sentences and trials may not be passed on
    data: pd.DataFrame | None = None
    explained: pd.DataFrame | None = None
    unexplained: int = 0  # sentences beyond those that the item browser holds
    private: dict[str, pd.DataFrame] = field(default_factory=dict)  # tables that name readers
    labels: Labels = PLAIN

    @property
    def findings(self) -> list[str]:
        alarms = [alarm for section in self.sections for alarm in section.alarms]
        return alarms + [finding for section in self.sections for finding in section.findings]

    @property
    def summary(self) -> list[str]:
        """The findings for wherever the page's notice is not seen."""
        notice = ["The reading times are simulated."] if self.simulated else []
        return notice + self.findings

    @property
    def tables(self) -> dict[str, Table]:
        return {
            part.name: part for s in self.sections for part in s.parts if isinstance(part, Table)
        }

    def shown(self, table: Table) -> pd.DataFrame:
        """As people read it. Programs get the frame, with the data's and R's names."""
        return self.labels.table(table.frame, table.terms)

    def caption(self, part: Table | Plot) -> str:
        return f"Simulated data. {part.caption}" if self.simulated else part.caption


def file_name(text: object) -> str:
    return re.sub(r"[^\w]+", "-", str(text).lower()).strip("-")[:60]


def name_apart(sections: list[Section]) -> None:
    """Number the files of a section that would share a name with earlier ones, all alike."""
    taken: set[tuple[type, str]] = set()

    def ending(parts: list[Table | Plot]) -> str:
        endings = (f"-{number}" if number > 1 else "" for number in count(1))
        return next(e for e in endings if all((type(p), p.name + e) not in taken for p in parts))

    for section in sections:
        files = {at: p for at, p in enumerate(section.parts) if isinstance(p, Table | Plot)}
        shared = ending(list(files.values()))
        for at, part in files.items():
            part = replace(part, name=part.name + shared)
            section.parts[at] = part = replace(part, name=part.name + ending([part]))
            taken.add((type(part), part.name))
