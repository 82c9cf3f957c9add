"""Penn brackets to plain trees: no traces, no quotation marks, common slips repaired."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from nltk import Tree

from gardenpath.english.tokens import plain_form
from gardenpath.errors import InputError
from gardenpath.files import read_text

SUFFIXES = {".ptb", ".mrg", ".tree", ".trees", ".gz"}
SILENT = {"-NONE-", "``", "''", "CODE", "SU"}
DISFLUENT = {"EDITED", "X", "INTJ", "UH"}
PUNCTUATION = {",", ".", ":", "-LRB-", "-RRB-", "HYPH"}
_RENAMED = {"NX": "NP", "NAC": "NML", "-LSB-": "-LRB-", "-RSB-": "-RRB-", "NFP": ":", "RRC": "ADJP"}
_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}


@dataclass(eq=False)
class Node:
    category: str
    children: list["Node"] = field(default_factory=list)
    functions: frozenset[str] = frozenset()
    word: str = ""
    # Filled in by annotation:
    label: str = ""
    role: str = ""  # what it is to its parent: subject, head, or a letter from tags.FRAMES
    gap: bool = False  # a noun phrase is missing from it
    broken: bool = False  # no rule is to be learned from it

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def leaves(self) -> list["Node"]:
        return [node for node in self.walk() if node.word]

    def child(self, *categories: str) -> "Node | None":
        return next((c for c in self.children if c.category in categories), None)


def read_treebank(path: Path) -> list[Node]:
    """The trees of a file, or of a folder's files, each under a ROOT."""
    files = sorted(p for p in path.rglob("*") if p.suffix in SUFFIXES) if path.is_dir() else [path]
    trees = [tree for file in files for tree in _trees(file)]
    if not trees:
        raise InputError(f"{path}: no Penn-bracket trees here (.ptb, .mrg or .gz files).")
    return trees


def _trees(path: Path) -> Iterator[Node]:
    text, depth, start = read_text(path), 0, 0

    def line() -> int:
        return text.count("\n", 0, start) + 1

    for bracket in re.finditer(r"[()]", text):
        if depth == 0:
            start = bracket.start()
        depth += 1 if bracket[0] == "(" else -1
        if depth < 0:
            break
        if depth == 0:
            tree = Tree.fromstring(text[start : bracket.end()])
            tops = tree if tree.label() in ("", "ROOT", "TOP") else [tree]
            if children := [node for top in tops if (node := _plain(top))]:
                yield Node("ROOT", children)
    if depth:
        raise InputError(f"{path}, line {line()}: the brackets of this tree do not balance.")


def _plain(tree: Tree | str) -> Node | None:
    if isinstance(tree, str) or tree.label() in SILENT or not len(tree):
        return None
    label = tree.label()
    category, *functions = [label] if label.startswith("-") else re.split("[-=]", label)
    category = _RENAMED.get(category, category) or "X"
    if isinstance(tree[0], str):
        word = plain_form(_BRACKETS.get(tree[0], tree[0]))
        if word in ("-", "--") and category != "HYPH":
            category, word = ":", "--"
        return Node(category, word=word) if word not in ('"', "") else None
    children = [node for child in tree if (node := _plain(child))]
    if not children or _is_citation(children):
        return None
    if len(children) == 1 and children[0].category == category and not children[0].word:
        children[0].functions |= set(functions)
        return children[0]
    node = Node(category, children, frozenset(functions))
    if category in ("SBAR", "SBARQ"):
        for child in children:
            if child.category == "NP" and child.leaves()[0].category.startswith("W"):
                child.category, child.functions = "WHNP", frozenset()
    return node


def _is_citation(children: list[Node]) -> bool:
    return children[0].word == "[" and children[-1].word == "]"
