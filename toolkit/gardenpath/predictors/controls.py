"""Which conditions are meant to mislead, and which are their controls."""

import re
from collections.abc import Sequence

import pandas as pd

from gardenpath.errors import choose

ALL = "all"
_CUES = {"comma", "that", "complementizer", "complementiser", "relativizer", "relativiser"}
_ABSENT = {"no", "non", "not", "without", "wo", "minus", "null", "zero", "absent", "omitted", "0"}
_CONTROL = r"(?:un|u|non|dis)amb\w*|unred\w*|control|ctrl|baseline"
_MISLEADING = r"amb|ambig\w*|reduced|gp|garden\w*|(?:no|non)(?:comma|that)|commaless"


def is_control(name: str) -> bool | None:
    """None where the name does not settle it."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.sub(r"(?<!\w)[-−](?=\w)", "no ", name))
    words = set(re.findall(r"[a-z]+|\d+", spaced.lower()))
    control, misleading = (
        any(re.fullmatch(pattern, word) for word in words) for pattern in (_CONTROL, _MISLEADING)
    )
    if words & _ABSENT:  # which may negate any of the words
        return False if words & _CUES and not control else None
    if control or misleading:
        return None if control and misleading else control
    return True if words & _CUES else None


def controls_among(stimuli: pd.DataFrame, named: Sequence[str]) -> dict[str, bool | None]:
    """By condition: as named, else by a column `ambiguity`, else by the condition's name."""
    conditions = stimuli["condition"].unique().tolist()
    if named:
        every = list(named) == [ALL] and ALL not in conditions
        chosen = conditions if every else [choose(name, conditions, "condition") for name in named]
        return {name: name in chosen for name in conditions}
    found = {name: is_control(name) for name in conditions}
    if "ambiguity" in stimuli:
        for name, values in stimuli.groupby("condition")["ambiguity"]:
            said = {is_control(str(value)) for value in values}
            if said in ({True}, {False}):
                found[str(name)] = said.pop()
    if len(conditions) == 1:
        return {name: bool(control) for name, control in found.items()}
    for own in stimuli.groupby("item")["condition"].unique():
        if len(own) == 2 and {found[name] for name in own} == {True, None}:
            found |= {name: bool(found[name]) for name in own}
    return found
