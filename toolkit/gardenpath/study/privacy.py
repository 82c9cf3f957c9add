"""Keep readers' names, and restricted sentences, out of what is shared."""

from collections.abc import Iterable

import pandas as pd

from gardenpath.errors import InputError
from gardenpath.passages import has_context
from gardenpath.stats.variables import columns_of
from gardenpath.stimuli import regions_of
from gardenpath.study.dataset import Dataset
from gardenpath.study.spec import Study


def refuse_sentences(study: Study, dataset: Dataset, variables: Iterable[str]) -> None:
    """The report names each level of these variables, so none of them may spell out the stimuli."""
    if not study.spec.data.restricted:
        return
    wanted = {name.lower() for variable in variables for name in columns_of(variable)}
    sentences = set(map(_words, dataset.stimuli["sentence"]))
    texts = ["word", "text", *(["context"] if has_context(dataset.stimuli) else [])]
    for name, values in dataset.rows.items():
        if str(name).lower() not in wanted or pd.api.types.is_numeric_dtype(values):
            continue
        if name in texts or not sentences.isdisjoint(map(_words, values.unique())):
            raise InputError(
                f"the report would list the values of '{name}', which hold the restricted "
                "sentences. Use a column of labels in its place, or make it a random effect."
            )


def _words(sentence: object) -> tuple[str, ...]:
    return tuple(word for region in regions_of(str(sentence)) for word in region)
