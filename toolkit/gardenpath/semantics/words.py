"""From a word as written to the lemma that the semantic tables list."""

from functools import cache, lru_cache

from gardenpath.english.tokens import bare
from gardenpath.files import NORMS
from gardenpath.tables import read_model_table


@cache
def _lemmas() -> dict[str, dict[str, str]]:
    """Inflected forms and British spellings, by part of speech."""
    table = read_model_table(NORMS / "lexicon" / "lemmas.tsv.gz")
    return {
        str(pos): dict(zip(rows["form"].tolist(), rows["lemma"].tolist(), strict=True))
        for pos, rows in table.groupby("pos")
    }


@lru_cache(maxsize=1 << 16)
def verb_lemma(word: str) -> str:
    """Of a phrasal verb, the first word's."""
    form = bare(word).removeprefix("to ").partition(" ")[0]
    return _lemmas()["verb"].get(form, form)


@lru_cache(maxsize=1 << 17)
def noun_lemma(word: str) -> str:
    """Of a phrase, the last word's."""
    form = bare(word).removesuffix("'s").rpartition(" ")[2]
    return _lemmas()["noun"].get(form, form)
