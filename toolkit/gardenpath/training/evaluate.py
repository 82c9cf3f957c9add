"""Bracket F1 and perplexity on held-out trees."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from gardenpath.english.tags import ANY_WORD
from gardenpath.syntax.best import best_constituents
from gardenpath.syntax.parser import Parser, load_parser
from gardenpath.syntax.passes import Chart
from gardenpath.training.treebank import PUNCTUATION, Node

LONGEST = 40


def _gold(node: Node, start: int = 0) -> Iterator[tuple[str, int, int]]:
    if node.children:
        yield node.category, start, start + len(node.leaves())
        for child in node.children:
            yield from _gold(child, start)
            start += len(child.leaves())


def _scored(
    spans: Iterator[tuple[str, int, int]], words: list[int]
) -> Counter[tuple[str, int, int]]:
    """As evalb has it, punctuation belongs to no bracket. A bracket counts once."""
    named = (
        (label.split(".")[0].split("/")[0].replace("NPB", "NP"), words[a], words[b])
        for label, a, b in spans
    )
    return Counter({span for span in named if span[0] != "ROOT" and span[1] < span[2]})


def evaluate(folder: Path, trees: list[Node]) -> dict[str, float]:
    """On the trees of up to LONGEST tokens, as they stand before annotation."""
    parser: Parser = load_parser(folder)
    chart, tags = Chart(parser.grammar, parser.lexicon.emissions), set(parser.grammar.tags)
    totals: Counter[str] = Counter()
    bits = 0.0
    for tree in trees:
        if len(leaves := tree.leaves()) > LONGEST:
            continue
        rows = [parser.lexicon.row(leaf.word, at == 0) for at, leaf in enumerate(leaves)]
        bits -= np.log2(chart.read([[(row, False) for row in rows]]).values[:, 0]).sum()
        found = list(best_constituents(chart, len(rows)))
        words = np.cumsum([0, *(leaf.category not in PUNCTUATION for leaf in leaves)]).tolist()
        ours, gold = (
            _scored((s for s in found if s[0] not in tags), words),
            _scored(_gold(tree), words),
        )
        parsed = all(label != ANY_WORD for label, _, _ in found)
        totals.update(
            sentences=1,
            parsed=parsed,
            tokens=len(leaves),
            right=(ours & gold).total(),
            brackets=len(ours) + len(gold),
        )
    return {
        "sentences": totals["sentences"],
        "parsed": round(totals["parsed"] / totals["sentences"], 3),
        "f1": round(200 * totals["right"] / totals["brackets"], 1),
        "perplexity": round(2 ** (bits / totals["tokens"]), 1),
    }
