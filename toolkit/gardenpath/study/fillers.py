"""A study's fillers, which its predictions are rescaled on."""

from contextlib import suppress
from fnmatch import fnmatch

import pandas as pd

from gardenpath.errors import InputError
from gardenpath.reading.cleaning import PRACTICE, Cleaning
from gardenpath.reading.sentences import sentences_in
from gardenpath.stimuli import is_kind
from gardenpath.tables import label_key, mapped


def filler_sentences(times: pd.DataFrame, stimuli: pd.DataFrame) -> pd.DataFrame:
    """Those so named, those in one condition where others have several, and those that only the
    times have, if they have every word."""
    listed, read = (mapped(table["item"], label_key) for table in (stimuli, times))
    alone = ~listed.duplicated(keep=False)
    fillers = stimuli[is_kind(stimuli, "filler") if alone.all() else alone]
    if not (unlisted := ~read.isin(listed)).any():
        return fillers
    with suppress(InputError):
        return pd.concat([fillers, sentences_in(times[unlisted])], ignore_index=True)
    return fillers


def sparing_fillers(rules: Cleaning) -> Cleaning:
    """Fillers that the analysis leaves out still show the task's scale. Practice does not."""
    kept = [
        pattern
        for pattern in rules.remove
        if not any(fnmatch(name, pattern.lower()) for name in ("filler", "fillers"))
    ]
    return rules.model_copy(update={"remove": [*kept, PRACTICE]})
