"""Our names for a table's columns, from the user's mapping and from what labs call them."""

import re
from collections.abc import Collection, Iterable, Mapping
from functools import cache

import pandas as pd

from gardenpath.errors import InputError, choose, suggestion
from gardenpath.tables import kept_names, origin

DURATIONS = ("first_fixation", "first_pass", "go_past", "total")
MEASURES = (*DURATIONS, "skipped", "regression")
FIRST = ("subject", "trial", "item", "condition", "position", "word", "rt", *MEASURES, "correct")
OURS = (*FIRST, "maze_correct", "region", "sentence")
# Columns that exist only while files are read.
SESSION = "(session)"  # numbers each sitting of a reader
TRIAL_KEY = "(trial)"  # what the format itself tells trials apart by

ALIASES = {
    "subject": (
        *("subjectid", "subj", "subjid", "subjectnr", "subjectno", "subjectnumber"),
        *("participant", "participantid", "participantnumber", "partid"),
    ),
    "item": ("itemid", "itemno", "itemnum", "itemnumber", "itemnr"),
    "condition": ("cond",),
}
# These tell readers apart where no code does, best first.
PERSON_IDS = ("prolificpid", "prolificid", "workerid", "mturkid", "sonaid", "email")
PLATFORM_IDS = (*PERSON_IDS, "participantprivateid", "runid", "sessionid", "iphash")


@cache
def simplified(name: str) -> str:
    return re.sub(r"[^\w%]|_", "", name.lower())


def named(columns: Iterable[str], spellings: Iterable[str]) -> list[str]:
    """The columns with one of these names, whatever their case and punctuation, best first."""
    simple = {name: simplified(name) for name in columns if name not in (SESSION, TRIAL_KEY)}
    return [name for wanted in spellings for name in simple if simple[name] == simplified(wanted)]


def with_mapping(cells: pd.DataFrame, columns: Mapping[str, str]) -> pd.DataFrame:
    """Copy each of the user's columns to our name. One that had the name becomes NAME_original."""
    sources = {
        choose(ours, OURS, "name in --columns:"): _column(cells, theirs)
        for ours, theirs in columns.items()
    }
    if not sources:
        return cells
    copies = {ours: cells[theirs] for ours, theirs in sources.items()}
    cells = cells.drop(columns=[n for n in sources.values() if n in OURS and n not in MEASURES])
    displaced = [name for name in sources if name not in sources.values()]
    return cells.rename(columns=kept_names(cells.columns, displaced)).assign(**copies)


def without_sources(
    table: pd.DataFrame, columns: Mapping[str, str], keep: Collection[str]
) -> pd.DataFrame:
    """Once the table is made, the mapped columns go. A mapping that gave nothing is refused."""
    for ours, theirs in columns.items():
        if ours != "sentence" and (ours not in table or table[ours].isna().all()):
            raise InputError(
                f"{origin(table)}: {ours}={theirs} is not used, since '{theirs}' holds nothing for "
                "any word. Name another column, or leave it out."
            )
    sources = {theirs.strip().lower() for theirs in columns.values()}
    return table.drop(
        columns=[n for n in table.columns if n.lower() in sources and n not in (*OURS, *keep)]
    )


def with_aliases(cells: pd.DataFrame, aliases: Mapping[str, Iterable[str]]) -> pd.DataFrame:
    """Give our name to the best of the usual ones, wherever the table lacks ours."""
    names = {}
    for ours, spellings in aliases.items():
        if ours not in cells and (found := named(cells.columns, spellings)):
            names[found[0]] = ours
    return cells.set_axis([names.get(name, name) for name in cells.columns], axis=1)


def _column(cells: pd.DataFrame, wanted: str) -> str:
    names = [name for name in cells.columns if name != SESSION and name != TRIAL_KEY]
    alike = [name for name in names if name.lower() == wanted.strip().lower()]
    if not alike:
        raise InputError(f"{origin(cells)}: no column '{wanted}'. {suggestion(wanted, names)}")
    return wanted if wanted in alike else alike[0]
