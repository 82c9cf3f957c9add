"""What a treebank tree says of each choice, by the same marks that the chart sums."""

from collections import defaultdict
from dataclasses import dataclass, field

from gardenpath.english.relations import EXPORTED, Relation, Slot, Step, Symbol, mark
from gardenpath.english.tags import Reading, reading
from gardenpath.training.treebank import Node

Slots = dict[Slot, list[int]]


@dataclass
class Gold:
    words: list[str] = field(default_factory=list)
    readings: list[Reading] = field(default_factory=list)
    links: list[tuple[Relation, int, int]] = field(default_factory=list)  # the pivot, the other


def gold_of(annotated: Node) -> Gold:
    gold = Gold()
    _slots(annotated, gold)
    return gold


def _slots(node: Node, gold: Gold) -> Slots:
    held: Slots = defaultdict(list)
    if node.word:
        held[Slot.HEAD] = [len(gold.words)]
        gold.words.append(node.word)
        gold.readings.append(reading(node.label))
    seen: set[str] = set()
    for at, child in enumerate(node.children):
        given, rest = _slots(child, gold), node.children[at + 1 :]
        owes = any(c.category == "VP" or node.category == "NPB" for c in rest)
        symbols = Symbol(node.label, word=False), Symbol(child.label, bool(child.word))
        step = mark(Step(*symbols, seen, not owes, any(c.gap for c in rest)))
        for relation, ours, theirs, child_is_pivot in step.links:
            pairs = [
                (b, a) if child_is_pivot else (a, b) for a in held[ours] for b in given[theirs]
            ]
            gold.links += [(relation, *pair) for pair in pairs]
        for slot in step.drops:
            held[slot] = []
        for source, target in step.moves:
            held[target] += given[source]
        seen = step.seen
    return defaultdict(list, {slot: words for slot, words in held.items() if slot < EXPORTED})
