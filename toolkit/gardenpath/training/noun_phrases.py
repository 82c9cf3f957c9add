"""Noun phrases as a base, up to the head noun, and the modifiers that follow it."""

from gardenpath.english.tags import CONTENT_NOUN, DAY, DAYS, word_tag
from gardenpath.training.treebank import Node

NOUNS = ("NN", "NNS", "NNP", "NNPS", "FW")
DETERMINERS = ("DT", "PRP$", "PDT", "WDT", "WP$")
AFTER_HEAD = ("PP", "SBAR", "S", "VP", "PRN", "NP")
CONTENT_BASE = "NPB.content"
NUMBER = {
    **dict.fromkeys(("NPB.sg", "NPB.name", CONTENT_BASE, "PRP.he", "PRP.it", "DT.this"), "sg"),
    **dict.fromkeys(("NPB.pl", "PRP.we", "PRP.you", "DT.these"), "pl"),
}
PRONOUN = ".pronoun"  # a subject is one far more often in some clauses than in others
_ROLES = {"N": "NP.object", "recipient": "NP.recipient", "P": "NP.predicate"}


def label_noun_phrase(node: Node, adverbial: bool, content_clause: bool) -> None:
    if _is_possessor(node):
        node.category = "NPB"
        node.label = "NPB.possessor"
        _label_nouns(node.children[:-1], False)
        return
    while node.children[0].category == "NP" and not _is_possessor(node.children[0]):
        node.children[:1] = node.children[0].children
    end = _base_length(node.children)
    first = node.children[0]
    if end > 1 or end == 1 and (first.category in NOUNS or not first.word):
        base = Node("NPB", node.children[:end])
        base.label = f"NPB.{_label_nouns(base.children, adverbial)}"
        if content_clause and len(node.children) == end + 1 and base.label == "NPB.sg":
            base.label, base.children[-1].label = CONTENT_BASE, CONTENT_NOUN
        node.children[:end] = [first := base]
    number = NUMBER.get(first.label or word_tag(first.category, first.word), "any")
    if node.role == "subject":
        node.label = f"NP.subject.{'pl' if node.child('CC') else number}"
        if first.category == "PRP" and len(node.children) == 1:
            node.label += PRONOUN
    else:
        node.label = "NP.adverbial" if adverbial else _ROLES.get(node.role, "NP")


def _is_possessor(node: Node) -> bool:
    return node.category == "NP" and node.children[-1].category == "POS"


def _base_length(children: list[Node]) -> int:
    end = next(
        (i for i, c in enumerate(children) if c.category in AFTER_HEAD and not _is_possessor(c)),
        len(children),
    )
    heads = [i for i in range(end) if children[i].category in (*NOUNS, "PRP", "CD")]
    if heads:
        return heads[-1] + 1
    while end > 1 and children[end - 1].category in (",", ":", "CC", "."):
        end -= 1
    return end


def _label_nouns(children: list[Node], adverbial: bool) -> str:
    """Tell heads from modifiers, and bare singulars from the rest. Returns the base's kind."""
    determined = any(c.category in DETERMINERS or _is_possessor(c) for c in children)
    kind = "other"
    for child, following in zip(children, [*children[1:], None], strict=False):
        if child.category not in NOUNS:
            kind = "other"
            continue
        tag = word_tag(child.category, child.word)
        kind = "pl" if child.category in ("NNS", "NNPS") else "sg" if tag == "NN" else "name"
        if following and following.category not in ("CC", ","):
            child.label = f"{tag}.modifier"
        elif adverbial:
            child.label = f"{tag}.adverbial"
        elif child.word.lower() in DAYS and not determined:
            child.label, kind = DAY, "day"
        else:
            child.label = "NN.bare" if tag == "NN" and not determined else tag
    if kind != "other" and any(c.category == "CC" for c in children):
        kind = "pl"
    return "adverbial" if adverbial else kind
