"""A user's norms: ratings of verb–noun pairs, and verbs' frame and form probabilities."""

from dataclasses import dataclass, field

import pandas as pd

from gardenpath.english.tags import FRAMES, PASSIVE, PASSIVE_FRAMES
from gardenpath.errors import InputError, suggestion
from gardenpath.semantics.words import noun_lemma, verb_lemma
from gardenpath.syntax.lexicon import VerbNorm, bundled_tables
from gardenpath.tables import Source, numbers, origin, read_table, refuse

ROLES = ("agent", "patient", "recipient")
ROLE_NAMES = {role: role for role in ROLES} | {
    **dict.fromkeys(("arg0", "subject"), "agent"),
    **dict.fromkeys(("arg1", "theme", "object"), "patient"),
    **dict.fromkeys(("arg2", "goal"), "recipient"),
}
TOP_RATING = 7
GROUPS = {
    "frame": {frame: (frame,) for frame in FRAMES}
    | {
        "transitive": PASSIVE_FRAMES,
        "intransitive": ("intransitive", "prepositional"),
        "direct_object": ("object",),
        "sentential_complement": ("clause", "that_clause"),
    },
    "form": {"participle": ("VBN", PASSIVE), "simple_past": ("VBD",)},
}


@dataclass(frozen=True)
class Norms:
    fits: dict[tuple[str, str, str], float] = field(default_factory=dict)
    verbs: tuple[VerbNorm, ...] = ()


def named(table: pd.DataFrame, column: str, known: dict) -> pd.Series:
    """A column whose values have to come from a list, in any case."""
    names = table[column].astype("str").str.strip().str.lower().str.replace(" ", "_")
    if (unknown := ~names.isin(known)).any():
        hint = suggestion(str(names[unknown].iloc[0]), known)
        refuse(table, unknown, column, f"which is not a known {column}. {hint}")
    return names.map(known)


def words(table: pd.DataFrame, column: str) -> pd.Series:
    text = table[column].astype("str").str.strip()
    refuse(table, text.isna() | (text == ""), column, "but every row needs one.")
    return text


def read_norms(source: Source | None) -> Norms:
    """Each row has a `verb`, and a `noun` with its `role`, or a `frame`, or a `form`."""
    if source is None:
        return Norms()
    table = read_table(source, ["verb"], ["frame", "form", "probability", "plausibility"])
    table["verb"] = words(table, "verb").map(verb_lemma)
    table["value"] = _probabilities(table)
    kinds = table.reindex(columns=["role", *GROUPS]).notna()
    refuse(
        table, kinds.sum(axis=1) != 1, "verb", "and its row needs just one of role, frame and form."
    )
    fits = {}
    if kinds["role"].any():
        pairs = table[kinds["role"]].reindex(columns=["verb", "noun", "role", "value"])
        pairs = pairs.assign(
            noun=words(pairs, "noun").map(noun_lemma), role=named(pairs, "role", ROLE_NAMES)
        )
        # Several ratings of one triple are several raters'.
        fits = pairs.groupby(["verb", "noun", "role"])["value"].mean().to_dict()
    verbs = [norm for c in GROUPS if kinds[c].any() for norm in _verb_norms(table[kinds[c]], c)]
    return Norms(fits, tuple(verbs))


def _probabilities(table: pd.DataFrame) -> pd.Series:
    value = pd.Series(float("nan"), table.index)
    scales = {"rating": (1, TOP_RATING), "probability": (0, 1), "plausibility": (0, 1)}
    if not table.columns.isin(scales).any():
        raise InputError(
            f"{origin(table)}: norms need a column 'rating' (1–7) or 'probability' (0–1)."
        )
    for column, (low, high) in scales.items():
        if column in table:
            given = numbers(table, column)
            refuse(
                table, (given < low) | (given > high), column, f"but its scale is {low} to {high}."
            )
            value = value.fillna(given / high)
    refuse(table, value.isna(), "verb", "and its row has no rating or probability.")
    return value


def _verb_norms(table: pd.DataFrame, column: str) -> list[VerbNorm]:
    table = table.assign(group=named(table, column, GROUPS[column]))
    refuse(
        table, ~table["verb"].isin(bundled_tables()[2].keys()), "verb", "which the lexicon lacks."
    )
    members = table.explode("group")
    refuse(members, members.duplicated(["verb", "group"]), column, "which overlaps an earlier row.")
    totals = table.groupby("verb")["value"].transform("sum")
    refuse(table, totals > 1.011, "verb", f"whose {column}s have probabilities above 1 in all.")
    return list(zip(table["verb"], table["group"], table["value"], strict=True))
