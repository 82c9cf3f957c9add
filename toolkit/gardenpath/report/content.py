"""What a report holds."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd


@dataclass(frozen=True)
class Table:
    name: str
    caption: str
    frame: pd.DataFrame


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

    @property
    def findings(self) -> list[str]:
        return [finding for section in self.sections for finding in section.findings]

    @property
    def tables(self) -> dict[str, Table]:
        return {
            part.name: part for s in self.sections for part in s.parts if isinstance(part, Table)
        }

    def caption(self, part: Table | Plot) -> str:
        return "Simulated data. " * self.simulated + part.caption
