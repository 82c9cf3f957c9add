"""Gender and animacy, from WordNet's definitions, the Names Corpus and word vectors."""

import re
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit

from gardenpath.semantics.words import bundled_vocabulary
from gardenpath.training.pretrained import word_vectors
from gardenpath.training.senses import hypernyms, sense_shares
from gardenpath.training.store import save_arrays, save_manifest, word_list

GENUS = {
    **dict.fromkeys(
        ["female", "woman", "girl", "lady", "wife", "mother", "sister", "daughter"], 1.0
    ),
    **dict.fromkeys(
        ["male", "man", "boy", "gentleman", "husband", "father", "brother", "son"], -1.0
    ),
}
# A stereotype goes no further than this from 0.5.
STEREOTYPE = 0.35
_COMPOUND = re.compile("[a-z]{3,}?(woman|man|lady|boy|girl)")
_AFTER_GENUS = re.compile(r"\b(?:of|who|whose|that|to|in|with|for|by|from)\b|;")


@cache
def _defined(sense: Any) -> float:
    """1 or -1 if this sense, or the kind that it belongs to, is defined as female or male."""
    opening = _AFTER_GENUS.split(re.sub(r"\(.*?\)", "", sense.definition()))[0]
    signs = {GENUS[word] for word in (*opening.split(), sense.lemma_names()[0]) if word in GENUS}
    return sum(signs) if signs else next(filter(None, map(_defined, sense.hypernyms())), 0.0)


def _animate(sense: Any) -> bool:
    return sense.lexname() in ("noun.person", "noun.animal") or bool(
        hypernyms(sense) & {"person.n.01", "animal.n.01", "people.n.01"}
    )


def _from_wordnet(word: str) -> tuple[float, float]:
    """The mean of `_defined` over the word's animate senses, and the share of those senses."""
    animate = {s: share for s, share in sense_shares(word, "n").items() if _animate(s)}
    total = sum(animate.values())
    if compound := _COMPOUND.fullmatch(word):
        return GENUS[compound[1]], total
    return sum(_defined(s) * share for s, share in animate.items()) / (total or 1), total


def _log_odds(
    vectors: np.ndarray, labels: np.ndarray, known: np.ndarray, penalty: float
) -> np.ndarray:
    from sklearn.linear_model import LogisticRegression

    known = known & vectors.any(axis=1)
    model = LogisticRegression(C=1 / penalty, class_weight="balanced", max_iter=500)
    return model.fit(vectors[known], labels[known]).decision_function(vectors) * vectors.any(axis=1)


def _nouns(nouns: list[str]) -> np.ndarray:
    vectors = word_vectors(nouns)
    defined, share = np.array([_from_wordnet(noun) for noun in nouns]).T
    by_vector = expit(_log_odds(vectors, share > 0.5, abs(share - 0.5) > 0.3, 0.1))
    # The vector counts for more, the more WordNet's senses disagree.
    doubt = (0.5 - 0.8 * abs(share - 0.5)) * vectors.any(axis=1)
    animate = share + doubt * (by_vector - share)
    lean = _log_odds(vectors, defined > 0, (abs(defined) > 0.6) & (share > 0.5), 0.3)
    # The median noun for a person leans male. Half of that is taken to be real.
    neutral = np.median(lean[(defined == 0) & (share > 0.5) & vectors.any(axis=1)]) / 2
    female = 0.5 + STEREOTYPE * np.tanh((lean - neutral) / 2) * animate * vectors.any(axis=1)
    # WordNet also lists old and rare senses, so the word's use has to bear its definition out.
    certain = (abs(defined) > 0.3) & (defined * lean >= 0.3) & (animate > 0.4)
    return np.column_stack([np.where(certain, defined > 0, female), animate])


def _names() -> tuple[list[str], np.ndarray]:
    """First names, and WordNet's commoner proper nouns, most of which are not people."""
    from nltk.corpus import names, wordnet
    from wordfreq import zipf_frequency

    women, men = (set(names.words(f"{kind}.txt")) for kind in ("female", "male"))
    proper = {name for sense in wordnet.all_synsets("n") for name in sense.lemma_names()}
    proper = {n for n in proper if not sense_shares(n.lower(), "n") and zipf_frequency(n, "en") > 3}
    listed = sorted(n for n in women | men | proper if re.fullmatch("[A-Z][a-z]+", n))
    woman, man = (np.array([name in kind for name in listed]) for kind in (women, men))
    vectors, first_name = word_vectors(listed), woman | man
    lean = _log_odds(vectors, woman, woman != man, 0.1) + 3 * (1.0 * woman - man)
    share = np.array([_from_wordnet(name)[1] for name in listed])
    person = first_name | (share > 0.5)
    by_vector = expit(_log_odds(vectors, person, np.ones_like(person), 0.1))
    in_wordnet = np.array([name in proper for name in listed])
    animate = np.where(in_wordnet, (np.maximum(share, 0.5 * first_name) + 2 * by_vector) / 3, 1)
    female = np.where(first_name, expit(lean), 0.5)
    return [name.lower() for name in listed], np.column_stack([female, animate])


def train_gender(folder: Path) -> None:
    nouns, (names, by_name) = list(bundled_vocabulary().nouns), _names()
    percent = (100 * np.vstack([_nouns(nouns), by_name])).round().clip(1, 99).astype(np.uint8)
    save_arrays(folder, percent=percent, names=word_list(names))
    save_manifest(folder, "gender", nouns=len(nouns), names=len(names))
