"""Train a grammar on a Penn-bracket treebank."""

from collections import Counter
from pathlib import Path

import pandas as pd

from gardenpath.english.tags import frame_in
from gardenpath.files import NORMS
from gardenpath.tables import read_model_table
from gardenpath.training.annotate import annotate
from gardenpath.training.automata import ROOT
from gardenpath.training.dependencies import STAND_INS
from gardenpath.training.rules import estimate_rules
from gardenpath.training.store import save_manifest, save_table
from gardenpath.training.treebank import Node

SLIP = 0.01  # a tag with a smaller share of a word's tokens is taken for a slip of annotation


def train_grammar(trees: list[Node], folder: Path) -> None:
    """The rules, and the words that the bundled lexicon leaves to the treebank."""
    trees = [annotate(tree) for tree in trees]
    save_table(pd.DataFrame(estimate_rules(trees)), folder / "rules.tsv", digits=6)
    counts: Counter[tuple[str, str]] = Counter()
    for tree in trees:
        for leaf in tree.leaves():
            if not frame_in(leaf.label):
                name = leaf.label.startswith("NNP") or leaf.word == "I"
                counts[leaf.word if name else leaf.word.lower(), leaf.label] += 1
    words = pd.DataFrame(
        [(*key, n) for key, n in sorted(counts.items())], columns=["word", "tag", "count"]
    )
    words = words[words["count"] >= SLIP * words.groupby("word")["count"].transform("sum")]
    known = read_model_table(NORMS / "lexicon" / "words.tsv.gz")
    new_tag = ~words["tag"].isin(known["tag"]) & (words["count"] > 1)
    words = words[new_tag | ~words["word"].isin(known["word"])]
    stand_ins = [(word, tag, 1) for tag, spellings in STAND_INS.items() for word in spellings]
    words = pd.concat([words, pd.DataFrame(stand_ins, columns=words.columns)])
    save_table(words, folder / "words.tsv", digits=9)
    save_manifest(
        folder, "grammar", root=ROOT, trees=len(trees), tokens=sum(len(t.leaves()) for t in trees)
    )
