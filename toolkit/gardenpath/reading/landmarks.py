"""What slows readers at a word whatever the theory: punctuation, and which word it is."""

import numpy as np
import pandas as pd

from gardenpath.english.tokens import bare
from gardenpath.reading.levels import group_numbers
from gardenpath.tables import with_columns

PAUSES = ("ends_sentence", "punctuated")
MOST_FORMS = 1000  # a fit's time grows with the cube of these


def with_landmarks(predictors: pd.DataFrame) -> pd.DataFrame:
    """For whole sentences in order, by word or by region.

    `stimulus_number` and `word_token` number the sentences and the words of the stimuli.
    `word_form` numbers the distinct words, and `previous_form` is that of the word before. In a
    large vocabulary, `common_form` and `previous_form` give all the rarer words one number.
    """
    text = predictors["text" if "n_words" in predictors else "word"]
    last = predictors["position"].shift(-1, fill_value=0) <= predictors["position"]
    first = last.shift(fill_value=True)
    form = pd.factorize(text.map(bare))[0] + 1
    commonest = np.argsort(-np.bincount(form), kind="stable")[:MOST_FORMS]
    common = np.where(np.isin(form, commonest), form, -1)
    columns = {
        "ends_sentence": (last | text.str.contains(r"[.?!]\W*$")).astype(int),
        "punctuated": text.str.contains(r"[.?!,;:…–—)]\W*$").astype(int),
        "stimulus_number": group_numbers(predictors, "item", "condition") + 1,
        "word_token": group_numbers(predictors, "item", "condition", "position") + 1,
        "word_form": form,
        "previous_form": np.where(first, 0, np.roll(common, 1)),
    }
    if (common != form).any():
        columns["common_form"] = common
    return with_columns(predictors, columns)
