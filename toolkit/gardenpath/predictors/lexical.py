"""Length and frequency: the baseline that every other predictor has to beat."""

from functools import lru_cache

from gardenpath.english.tokens import plain_form

RAREST = 1.0


def length(word: str) -> int:
    return len(plain_form(word))


@lru_cache(maxsize=1 << 17)
def log_frequency(word: str) -> float:
    """The Zipf value: log10 of the frequency in a billion words."""
    from wordfreq import zipf_frequency

    return zipf_frequency(plain_form(word), "en", minimum=RAREST)
