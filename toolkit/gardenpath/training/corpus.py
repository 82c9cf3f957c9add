"""Automatically parsed text: the evidence that the treebank is too small to give."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import nltk
import pandas as pd

from gardenpath.tables import write_table

FRAMENET_XML = "{http://framenet.icsi.berkeley.edu}"
ARCHAIC = ("bible", "shakespeare", "milton", "blake", "whitman")
PARSER = "en_core_web_lg"


def framenet_units() -> Iterator[ElementTree.Element]:
    """FrameNet 1.7's lexical units. NLTK's own reader takes ten times as long."""
    folder = Path(str(nltk.data.find("corpora/framenet_v17"))) / "lu"
    for path in sorted(folder.glob("lu*.xml")):
        yield ElementTree.parse(path).getroot()


def _detokenised(text: str) -> str:
    text = re.sub(r"``|''", '"', " ".join(text.split()))
    return re.sub(r" (?=[,.;:?!)]|n't\b|'(s|re|ve|ll|d|m)\b)", "", text)


def sentences() -> list[str]:
    """The edited English in NLTK's data that is openly licensed, each sentence once."""
    from nltk import corpus

    found = [t.text or "" for lu in framenet_units() for t in lu.iter(FRAMENET_XML + "text")]
    found += [sentence.text for sentence in corpus.framenet.ft_sents()]
    found += [line.capitalize() for line in corpus.movie_reviews.raw().splitlines()]
    found += [" ".join(words) for words in corpus.masc_tagged.sents()]
    found += [
        example[0].upper() + example[1:].rstrip(".") + "."
        for synset in corpus.wordnet.all_synsets()
        for example in synset.examples()
        if synset.pos() == "v" and example
    ]
    for source in (corpus.inaugural, corpus.state_union, corpus.gutenberg):
        for name in source.fileids():
            if not name.startswith(ARCHAIC):
                found += re.split(r"(?<=[a-z]{3}[.?!])\s+(?=[A-Z\"])", source.raw(name))
    unique = dict.fromkeys(map(_detokenised, found))
    return [s for s in unique if 3 <= s.count(" ") <= 60 and not re.search("[A-Z]{3} [A-Z]{3}", s)]


def parsed_text(cache: Path) -> pd.DataFrame:
    """One row a token: `word`, `lemma`, `tag`, `dep`, its `head`'s row, and whether `first`."""
    path = cache / "parsed.parquet"
    if not path.exists():
        import spacy

        rows: list[tuple[str, str, str, str, int, bool]] = []
        for doc in spacy.load(PARSER, exclude=["ner"]).pipe(sentences(), batch_size=256):
            start = len(rows)
            rows += [(t.text, t.lemma_, t.tag_, t.dep_, start + t.head.i, t.i == 0) for t in doc]
        columns = ["word", "lemma", "tag", "dep", "head", "first"]
        write_table(pd.DataFrame(rows, columns=columns), path)
    return pd.read_parquet(path)
