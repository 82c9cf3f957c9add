"""Inflected forms and British spellings of WordNet's nouns and verbs."""

import re
from pathlib import Path

import pandas as pd

from gardenpath.training.store import save_table

AMERICAN = {
    r"(?<=[iy])s(?=e$|er$|ation$)": "z",
    r"our(?=$|er$|ite$|hood$)": "or",
    r"(?<=[btvg])re$": "er",
    r"ence$": "ense",
    r"ogue$": "og",
    r"[ao]e(?=[a-z]{2})": "e",
    r"mme$": "m",
    r"ll(?=er$|or$|ery$)": "l",
    r"(?<=[io])l$": "ll",
    r"^en(?=quir)": "in",
    r"ough$": "ow",
    r"(?<=pract)ise$": "ice",
    r"^tyre$": "tire",
    r"^aero(?=plane)": "air",
}


def lemmas_by_frequency(pos: str) -> list[str]:
    """WordNet's single words, the commonest first."""
    from lemminflect import getInflection
    from nltk.corpus import wordnet
    from wordfreq import word_frequency

    def frequency(word: str) -> float:
        forms = ("VBD", "VBG") if pos == "v" else ("NN", "NNS")
        return sum(word_frequency(getInflection(word, form)[0], "en") for form in forms)

    names = {name for synset in wordnet.all_synsets(pos) for name in synset.lemma_names()}
    scored = [(-frequency(n), n) for n in names if re.fullmatch("[a-z]{2,}", n)]
    return [name for score, name in sorted(scored) if score < 0]


def train_lemmas(text: pd.DataFrame, path: Path) -> None:
    from lemminflect import getInflection
    from nltk.corpus import wordnet

    rows = []
    for pos, name, tags in (("n", "noun", ["NNS"]), ("v", "verb", ["VBD", "VBN", "VBZ", "VBG"])):
        lemmas = lemmas_by_frequency(pos)
        known = set(lemmas)
        as_itself = text["word"][text["tag"].isin(["NN"] if pos == "n" else ["VB"])].value_counts()
        inflected = text["word"][text["tag"].isin(tags)].value_counts()
        forms: dict[str, str] = {}
        for lemma in lemmas:
            senses = set(wordnet.synsets(lemma, pos))
            variants = (re.sub(british, us, lemma) for british, us in AMERICAN.items())
            same = [
                v
                for v in variants
                if v != lemma and v in known and senses & set(wordnet.synsets(v, pos))
            ]
            spellings = [form for tag in tags for form in getInflection(lemma, tag)]
            if pos == "v" and re.search("[aeiou]l$", lemma):
                spellings += [lemma + "led", lemma + "ling"]
            for form in (lemma, *spellings):
                # "Glasses" and "found" are lemmas too; the commoner use decides.
                rival = form in known and inflected.get(form, 0) <= 3 * as_itself.get(form, 0)
                if (form == lemma or not rival) and forms.get(form, form) == form:
                    forms[form] = (*same, lemma)[0]
        rows += [(name, form, lemma) for form, lemma in sorted(forms.items()) if form != lemma]
    save_table(pd.DataFrame(rows, columns=["pos", "form", "lemma"]), path)
