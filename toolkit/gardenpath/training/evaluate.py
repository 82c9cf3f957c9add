"""Bracket F1 and perplexity on held-out trees."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from gardenpath.caches import compiled
from gardenpath.english.tags import ANY_WORD
from gardenpath.syntax.forest import EDGES, NODES
from gardenpath.syntax.parser import Parser, load_parser
from gardenpath.syntax.passes import Chart
from gardenpath.training.treebank import PUNCTUATION, Node

LONGEST = 40


@compiled()
def _best_edges(nodes: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Viterbi over a recorded forest, with each score a share of its node's sum."""
    share, best = np.ones(len(nodes)), np.full(len(nodes), -1)
    for at in range(1, len(edges)):
        edge = edges[at]
        head = edge["head"]
        score = (
            edge["value"]
            / max(nodes[head]["value"], 1e-300)
            * share[edge["left"]]
            * share[edge["right"]]
        )
        if best[head] < 0 or score > share[head]:
            share[head], best[head] = score, at
    return best


def best_constituents(chart: Chart, top: int) -> Iterator[tuple[str, int, int]]:
    """The label, start and end of each constituent in a node's best derivation."""
    forest = chart.forest
    best = _best_edges(forest.nodes[: forest.used[NODES]], forest.edges[: forest.used[EDGES]])
    columns = np.maximum.accumulate(forest.column[:, 0])
    agenda = [top]
    while agenda:
        node = forest.nodes[at := agenda.pop()]
        if node["next"] < 0:
            yield (
                chart.grammar.symbols[~node["next"]],
                int(node["start"]),
                int(np.searchsorted(columns, at, "right")) - 1,
            )
        if best[at] >= 0:
            agenda += [child for child in forest.edges[best[at]][["right", "left"]].item() if child]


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
        rows = np.array([parser.lexicon.row(leaf.word, at == 0) for at, leaf in enumerate(leaves)])
        bits -= np.log2(chart.parse(rows, whole=True)[:, 0]).sum()
        found = list(best_constituents(chart, chart.forest.complete[parser.grammar.tables.root]))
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
