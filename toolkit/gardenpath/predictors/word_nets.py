"""The nets that the model consults at a word, to query and to draw."""

from pathlib import Path
from typing import Any

import numpy as np
from nltk import Tree

from gardenpath.errors import InputError, choose
from gardenpath.nets import tree
from gardenpath.nets.interpretation import interpretation_nodes, weighted
from gardenpath.nets.net import Net
from gardenpath.predictors.explain import one_sentence
from gardenpath.support.analysis import Analysis
from gardenpath.syntax.nltk_format import read_rules


def valence_net(
    sentence: str,
    position: int | None = None,
    verb: str | None = None,
    passive: bool = False,
    **options: Any,
) -> Net:
    """N&J's Fig. 12 for a verb in one voice, after the word at `position`.

    By default that is the last word, and the verb is the newest one.

    >>> net = valence_net("The cop arrested")
    >>> net.values["Arg1"], net.values["Fit1"]
    (['cop', 'none yet'], ['agent', 'other'])
    """
    analysis = one_sentence(sentence, **options).analysis
    choices, tokens = analysis.choices, analysis.parses.tokens
    rows = _rows_at(analysis, position)
    rows = rows[choices.of_reading[rows]]
    rows = rows[analysis.valence.cases[passive].case[rows] >= 0]
    likely = (analysis.contests.posterior[rows] @ analysis.contests.verb).round()
    verbs = {tokens[choices.pivot[row]]: row for row in rows[np.argsort(likely, kind="stable")]}
    if not verbs:
        voice = "passive" if passive else "active"
        raise InputError(f"No word so far can be a verb in the {voice}. Give a later position.")
    verb = choose(verb, verbs, "verb") if verb else list(verbs)[-1]
    return analysis.valence.net(verbs[verb], verb, passive)


def interpretation_net(
    sentence: str, position: int | None = None, interpretation: str | None = None, **options: Any
) -> Net:
    """N&J's Fig. 15 for one interpretation, after the word at `position`.

    `interpretation` is a label such as "raced: main verb", and by default the preferred one. Each
    source holds with its weighted support, as a share of what it gives its own favourite.

    >>> interpretation_net("The cop arrested", interpretation="arrested: main verb").names
    ['syntax', 'valence', 'prepositions', 'reference', 'concord', 'bigram', 'Interpretation']
    """
    words = one_sentence(sentence, **options)
    analysis = words.analysis
    choices, tokens, rows = analysis.choices, analysis.parses.tokens, _rows_at(analysis, position)
    cells = {}
    for row in rows:
        pivot = f"{tokens[choices.pivot[row]]}: " if choices.pivot[row] >= 0 else ""
        for option in np.flatnonzero(choices.syntax[row]).tolist():
            cells[pivot + analysis.interpretation(row, option).label] = row, option
    name = interpretation or words["preferred"][choices.word[rows[0]]]
    row, option = cells[choose(name, cells, "interpretation")]
    offered = np.flatnonzero(choices.syntax[row])
    supports = {
        name: weighted(source[row, offered], analysis.weights.get(name, 1), np.zeros_like(offered))
        for name, source in analysis.contests.sources.items()
    }
    return Net(interpretation_nodes({n: s[offered == option] for n, s in supports.items()}))


def tree_net(brackets: str, grammar: str | Path) -> Net:
    """N&J's Appendix A: a parse tree as a net, under a PCFG in NLTK's format.

    >>> _ = open("g.pcfg", "w").write("S -> 'a' B [1.0]\\nB -> 'b' [0.3] | 'c' [0.7]")
    >>> print(round(tree_net("(S a (B b))", "g.pcfg").query()["B", "b"], 2))
    0.3
    """
    rules = {(str(r.lhs()), *map(str, r.rhs())): r.prob() for r in read_rules(Path(grammar))[1]}

    def probability(subtree: Tree) -> float:
        rule = (subtree.label(), *(c.label() if isinstance(c, Tree) else c for c in subtree))
        if rule not in rules:
            raise InputError(f"{grammar} has no rule {rule[0]} -> {' '.join(rule[1:])}.")
        return rules[rule]

    try:
        parsed = Tree.fromstring(brackets)
    except ValueError:
        raise InputError("The tree's brackets do not balance. Write it as (S (NP …) …).") from None
    return tree.tree_net(parsed, probability)


def _rows_at(analysis: Analysis, position: int | None) -> np.ndarray:
    count = len(analysis.words)
    if position is not None and not 1 <= position <= count:
        raise InputError(f"position is {position}, but the words are numbered 1 to {count}.")
    return np.flatnonzero(analysis.choices.word == (position or count) - 1)
