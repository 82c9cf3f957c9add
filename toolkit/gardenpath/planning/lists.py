"""Latin-square lists with fillers, each in a pseudo-random order."""

import logging
from collections import Counter
from math import lcm

import numpy as np
import pandas as pd

from gardenpath.errors import InputError, counted, some, suggestion
from gardenpath.planning.order import interleaved, shortest_run, shuffled
from gardenpath.stimuli import Stimuli, is_filler, is_kind, read_stimuli, regions_of
from gardenpath.tables import label_key, origin, plain, refuse, with_columns

log = logging.getLogger("gardenpath")
USUAL_RUN = 2
USUAL_LEAD_IN = 2
MOST_LISTS = 240


def lists(
    stimuli: Stimuli,
    fillers: Stimuli | None = None,
    *,
    between: str | None = None,
    max_run: int | None = None,
    max_condition_run: int | None = None,
    lead_in: int | None = None,
    orders: int = 1,
    seed: int = 0,
) -> pd.DataFrame:
    """The stimuli's rows with `list` and `trial`, and `text`: the sentence with no region marks.

    A list has each item once and every filler. Practice trials come first, then `lead_in` fillers.
    At most `max_run` experimental items come in a row, and at most `max_condition_run` successive
    ones share a condition. Each of the three is 2, or as near as the numbers allow. A list has one
    level of the column `between`, and comes in `orders` different orders.

    >>> stimuli = pd.DataFrame({"item": [1, 1, 2, 2], "condition": ["one", "two"] * 2,
    ...     "sentence": ["An owl hoots.", "Owls hoot.", "A frog jumps.", "Frogs jump."]})
    >>> found = gp.lists(stimuli, ["It rained."])
    >>> found.groupby("list")["text"].agg(sorted).tolist()[0]
    ['An owl hoots.', 'Frogs jump.', 'It rained.']
    """
    table = _labelled(read_stimuli(stimuli), "")
    shared, items = table[is_filler(table)], table[~is_filler(table)]
    if items.empty:
        raise InputError(f"{origin(table)} has only fillers and practice trials.")
    if fillers is not None:
        shared = pd.concat([shared, _labelled(read_stimuli(fillers), "filler")])
    shared = _named_apart(shared, items)
    groups = [items]
    if between:
        if between not in items:
            raise InputError(
                f"{origin(table)} has no column '{between}'. {suggestion(between, items.columns)} "
                "Groups of readers who see the same sentences need no --between."
            )
        refuse(items, items[between].isna(), between, "but it decides the row's lists.")
        groups = [rows for _, rows in items.groupby(between, sort=False, observed=True)]
    square = [rows for group in groups for rows in _latin_square(group)]
    if not 1 <= orders <= MOST_LISTS // len(square):
        raise InputError(f"Give from 1 to {MOST_LISTS // len(square)} orders of each list.")
    limits = {"max_run": max_run, "max_condition_run": max_condition_run, "lead_in": lead_in}
    ordered = [
        _ordered(rows, shared, np.random.default_rng([seed, number]), **limits)
        for number, rows in enumerate(square * orders)
    ]
    whole = plain(pd.concat([rows.astype(object) for rows in ordered])).infer_objects()
    if (whole["regions"].fillna("") == "").all():
        whole = whole.drop(columns="regions")
    whole["sentence"] = whole["sentence"].str.split().str.join(" ")
    whole = whole.replace(r"\s*[\r\n]\s*", " ", regex=True)  # PCIbex reads one line for each row
    # PCIbex takes the last column that is named `list` or `group` for its lists.
    added = {
        "text": [" ".join(map(" ".join, regions_of(text))) for text in whole["sentence"]],
        "list": np.repeat(np.arange(len(ordered)) + 1, [len(rows) for rows in ordered]),
        "trial": np.concatenate([np.arange(len(rows)) + 1 for rows in ordered]),
    }
    return with_columns(whole, added)


def _labelled(table: pd.DataFrame, default: str) -> pd.DataFrame:
    blank = table["condition"].map(label_key) == ""
    if blank.any():
        table["condition"] = table["condition"].astype(object).mask(blank, default)
    return table


def _named_apart(fillers: pd.DataFrame, items: pd.DataFrame) -> pd.DataFrame:
    """A filler with an item's number would be that item to a mixed model."""
    fillers = fillers.reset_index(drop=True)
    taken, own = set(items["item"].map(label_key)), fillers["item"].map(label_key)
    if not (own.isin(taken).any() or own.duplicated().any()):
        return fillers
    names = pd.Series([f"filler{number + 1}" for number in range(len(fillers))])
    names = names.mask(is_kind(fillers, "practice"), names.str.replace("filler", "practice"))
    while names.isin(taken).any():
        names += "f"
    log.warning(f"The fillers' item numbers are in use, so they are named {some(names, 2)}.")
    return fillers.assign(item=names)


def _latin_square(table: pd.DataFrame) -> list[pd.DataFrame]:
    """Items that have the same conditions are rotated together, as one experiment."""
    labels = table["condition"].map(label_key)
    repeated = table.assign(condition=labels).duplicated(["item", "condition"])
    refuse(table, repeated, "item", "which already has a row in that condition. Remove one.")
    own = labels.groupby(table["item"], sort=False, observed=True).agg(frozenset)
    experiments = list(dict.fromkeys(own))
    for item, conditions in own.items():
        if fuller := next((other for other in experiments if conditions < other), None):
            raise InputError(
                f"{origin(table)}: item {item} lacks the condition "
                f"{some(sorted(fuller - conditions))}. Add it, or remove the item."
            )
    for conditions in experiments:
        if odd := next((o for o in experiments if o != conditions and o & conditions), None):
            rarer, usual = sorted([conditions, odd], key=list(own).count)
            raise InputError(
                f"{origin(table)}: item {own.index[list(own).index(rarer)]} has the condition "
                f"{some(sorted(rarer - usual))} where others have {some(sorted(usual - rarer))}. "
                "Check the spelling, or give each experiment's conditions names of their own."
            )
    count = lcm(*map(len, experiments))
    if count > MOST_LISTS:
        raise InputError(f"{origin(table)} would need {count:,} lists. The limit is {MOST_LISTS}.")
    turn, size = np.zeros(len(table), int), np.ones(len(table), int)
    for conditions in experiments:
        rows = labels.isin(conditions).to_numpy()
        place = _places(table[rows])
        turn[rows], size[rows] = pd.factorize(labels[rows])[0] - place, len(conditions)
        if (place.max() + 1) % len(conditions):
            log.warning(
                f"{counted(place.max() + 1, 'item')} do not divide among {len(conditions)} "
                "conditions, so a list has one more of some than of others."
            )
    return [table[(turn - number) % size == 0] for number in range(count)]


def _places(table: pd.DataFrame) -> np.ndarray:
    """Each row's item's place in the rotation. Items of one kind are neighbours, so that a factor
    between items is spread over the conditions in each list."""
    items = table.drop_duplicates("item").set_index("item")
    constant = table.groupby("item", observed=True).nunique().max() == 1
    counts = items.nunique()
    kinds = counts[constant & counts.between(2, len(items) // 2)].sort_values(kind="stable").index
    return items.sort_values(list(kinds), kind="stable").index.get_indexer(pd.Index(table["item"]))


def _limit(given: int | None, least: int, option: str, remedy: str) -> int:
    if given is not None and given < least:
        raise InputError(f"{option} is {given}, but no order can keep it under {least}. {remedy}")
    return max(USUAL_RUN, least) if given is None else given


def _ordered(
    items: pd.DataFrame,
    shared: pd.DataFrame,
    rng: np.random.Generator,
    max_run: int | None,
    max_condition_run: int | None,
    lead_in: int | None,
) -> pd.DataFrame:
    is_practice = is_kind(shared, "practice") if len(shared) else np.zeros(0, bool)
    practice, fillers = shared[is_practice], shared[~is_practice]
    if lead_in is None:
        needed = -(-len(items) // max(max_run or USUAL_RUN, 1)) - 1
        lead_in = int(np.clip(len(fillers) - needed, 0, USUAL_LEAD_IN))
    if not 0 <= lead_in <= len(fillers):
        raise InputError(f"--lead-in is {lead_in}, with {counted(len(fillers), 'filler')}.")
    spare = len(fillers) - lead_in
    run = _limit(max_run, shortest_run(len(items), spare), "--max-run", "Add fillers, or raise it.")
    labels = items["condition"].map(label_key).to_numpy()
    counts = Counter(labels)
    least = shortest_run(max(counts.values()), len(items) - max(counts.values()))
    same = _limit(max_condition_run, least, "--max-condition-run", "Raise it.")
    sequence = np.array(shuffled(list(labels), dict.fromkeys(counts, same), rng), object)
    among_items = np.zeros(len(items), int)
    for label in counts:
        among_items[sequence == label] = rng.permutation(np.flatnonzero(labels == label))
    experimental = interleaved(len(items), spare, min(run, len(items)), rng)
    experimental = np.concatenate([np.zeros(lead_in, bool), experimental])
    order = np.zeros(len(experimental), int)
    order[experimental] = among_items
    order[~experimental] = len(items) + rng.permutation(len(fillers))
    rows = pd.concat([part.astype(object) for part in (items, fillers, practice)])
    return rows.iloc[[*range(len(order), len(rows)), *order]]
