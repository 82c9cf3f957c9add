"""Whether a word refers to a person or animal, and whether to a woman."""

from functools import cache, lru_cache

from gardenpath.english.tokens import bare
from gardenpath.files import NORMS
from gardenpath.semantics.words import bundled_vocabulary, listed_words, noun_lemma, open_arrays

UNKNOWN = (0.5, 0.5)
_CLOSED = {
    word: values
    for values, words in {
        (0.01, 0.99): "he him his himself mr",
        (0.99, 0.99): "she her hers herself mrs ms",
        (0.5, 0.99): """i me my mine myself you your yours yourself yourselves we us our ours
            ourselves who whom whoever someone somebody anyone anybody everyone everybody nobody
            people""",
        (0.5, 0.01): "it its itself which what something anything everything nothing",
        UNKNOWN: "they them their theirs themselves this that these those one",
    }.items()
    for word in words.split()
}


def gender(word: str) -> float:
    """P(the noun, name or pronoun refers to a woman). 0.5 for a thing or an unknown word."""
    return _referent(word)[0]


def is_person(word: str) -> float:
    """P(it refers to a person or an animal). 0.5 for an unknown word."""
    return _referent(word)[1]


@cache
def _tables() -> tuple[bytes, dict[str, int]]:
    """Two percentages a row, and the names' rows, which follow the nouns'."""
    with open_arrays(NORMS / "gender", "gender") as arrays:
        names = listed_words(arrays["names"])
        first = len(arrays["percent"]) - len(names)
        return arrays["percent"].tobytes(), {name: at for at, name in enumerate(names, first)}


@lru_cache(maxsize=1 << 17)
def _referent(word: str) -> tuple[float, float]:
    percent, names = _tables()
    form, vocabulary = bare(word).removesuffix("'s"), bundled_vocabulary()
    capitalised = next((letter.isupper() for letter in word if letter.isalpha()), False)
    if form in _CLOSED:
        return _CLOSED[form]
    if capitalised and form in names:
        row = names[form]
    elif capitalised and noun_lemma(form) not in vocabulary.nouns:
        return UNKNOWN
    else:
        row = vocabulary.noun(form)[0]
    return UNKNOWN if row < 0 else (percent[2 * row] / 100, percent[2 * row + 1] / 100)
