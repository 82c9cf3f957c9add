"""Length, frequency and a sentence's end: the baseline that every other predictor has to beat."""

from functools import lru_cache

from gardenpath.english.boundaries import has_a_stop
from gardenpath.english.tokens import plain_form
from gardenpath.predictors.columns import Words, column

RAREST = 1.0


@column("sum", interprets=False)
def length(words: Words) -> list[int]:
    return [len(plain_form(word)) for word in words["word"]]


@column("mean", interprets=False)
def log_frequency(words: Words) -> list[float]:
    return list(map(zipf, words["word"]))


@lru_cache(maxsize=1 << 17)
def zipf(word: str) -> float:
    """log10 of the frequency in a billion words."""
    from wordfreq import zipf_frequency

    return zipf_frequency(plain_form(word), "en", minimum=RAREST)


@column("max", interprets=False)
def wrap_up(words: Words) -> list[int]:
    return [int(has_a_stop(word)) for word in words["word"].tolist()]
