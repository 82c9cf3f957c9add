"""Prepositional phrases as a masked language model completes them."""

from pathlib import Path

import numpy as np
import pandas as pd

from gardenpath.semantics.words import bundled_vocabulary
from gardenpath.training.pretrained import MASK, cached, masked_slots

# A phrase, and for how many of the commonest verbs and concrete nouns it is completed.
PHRASES = {
    "with a": (2000, 3000),
    "with the": (1500, 2000),
    "in the": (900, 1300),
    "on the": (900, 1300),
    "from the": (500, 700),
    "at the": (500, 500),
    "to the": (600, 400),
    "for the": (400, 600),
    "about the": (300, 300),
    "into the": (400, 0),
}
DRAWS = 150
CONCRETE = "animal artifact body communication food location object person plant substance"


def prompts() -> pd.DataFrame:
    """Texts in which the phrase has only one head to modify."""
    from lemminflect import getInflection
    from nltk.corpus import wordnet

    def uses(word: str, pos: str) -> int:
        return sum(lemma.count() for lemma in wordnet.lemmas(word, pos))

    def clause(verb: str) -> str:
        frames = " ".join(
            f + "." for lemma in wordnet.lemmas(verb, "v")[:2] for f in lemma.frame_strings()
        )
        objects = {" it": frames.count(" something."), " him": frames.count(" somebody.")}
        best = max(objects, key=objects.__getitem__)
        return f"She {getInflection(verb, 'VBD')[0]}{best if objects[best] else ''}"

    def concrete(noun: str) -> bool:
        senses = wordnet.synsets(noun, "n")
        chiefly_noun = uses(noun, "n") >= max(uses(noun, "v") / 3, uses(noun, "a"), uses(noun, "r"))
        common = bool(senses) and noun in senses[0].lemma_names() and len(noun) > 2
        return (
            common
            and chiefly_noun
            and senses[0].lexname().removeprefix("noun.") in CONCRETE.split()
        )

    vocabulary = bundled_vocabulary()
    verbs = [verb for verb in vocabulary.verbs if wordnet.lemmas(verb, "v")]
    nouns = [noun for noun in list(vocabulary.nouns)[:12_000] if concrete(noun)]
    rows = []
    for phrase, (verb_count, noun_count) in PHRASES.items():
        preposition, article = phrase.split()
        rows += [
            (v, True, preposition, f"{clause(v)} {phrase} {MASK}.") for v in verbs[:verb_count]
        ]
        for noun in nouns[:noun_count]:
            first = "An" if article == "a" and noun[0] in "aeiou" else article.title()
            rows.append((noun, False, preposition, f"{first} {noun} {phrase} {MASK}."))
    return pd.DataFrame(rows, columns=["head", "is_verb", "preposition", "text"])


def completions(cache: Path, nouns: np.ndarray, frequency: np.ndarray) -> pd.DataFrame:
    """`head`, `is_verb`, `preposition` and a `noun`'s row, drawn from among `nouns`."""
    table, words = prompts(), list(bundled_vocabulary().nouns)
    slots = cached(cache / "cloze.npz", lambda: masked_slots(list(table["text"]), words, "float32"))
    nouns = nouns[~np.isnan(slots["outputs"][nouns, 0])]
    # Favouring rare nouns leaves their association with each head as it is, and shows more of them.
    damping = (0.3 * np.log(frequency[nouns] + 5)).astype(np.float32)
    outputs, rng, drawn = slots["outputs"][nouns].astype(np.float32), np.random.default_rng(0), []
    for states in np.array_split(slots["states"], 20):
        for totals in np.exp(states @ outputs.T - damping).cumsum(axis=1, dtype=float):
            drawn.append(nouns[np.searchsorted(totals, rng.random(DRAWS) * totals[-1])])
    return table.drop(columns="text").loc[table.index.repeat(DRAWS)].assign(noun=np.hstack(drawn))
