"""Measure the modifier tables on a treebank's choices between a verb and its object."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from gardenpath.semantics.modifiers import Modifiers
from gardenpath.training.treebank import Node

FOLDS = 5


def _head(phrase: Node) -> str:
    if (
        not phrase.word
        and phrase.children[0].category == "NP"
        and not phrase.children[0].child("POS")
    ):
        return _head(phrase.children[0])
    nouns = [
        c.word for c in phrase.children if c.category in ("NN", "NNS", "NNP", "NNPS", "CD", "PRP")
    ]
    return nouns[-1] if nouns else ""


def _choices(tree: Node) -> Iterator[tuple[str, str, str, str, bool]]:
    for node in tree.walk():
        if node.category != "VP" or len(node.children) < 2:
            continue
        verb, target, *rest = node.children
        if not verb.category.startswith("VB") or target.category != "NP":
            continue
        to_verb = [child.category for child in target.children[:2]] != ["NP", "PP"]
        first, phrase = (target, next(iter(rest), target)) if to_verb else target.children[:2]
        simple = not any(part.category in ("PP", "SBAR", "VP", "PRP") for part in first.walk())
        if simple and phrase.category == "PP" and (noun := phrase.child("NP")):
            yield verb.word, _head(first), phrase.children[0].word.lower(), _head(noun), to_verb


def attachment_choices(trees: list[Node]) -> pd.DataFrame:
    """Each verb, object and next phrase. "Of" and a pronoun as object leave no real choice."""
    columns = ["verb", "object", "preposition", "noun", "to_verb"]
    table = pd.DataFrame([choice for tree in trees for choice in _choices(tree)], columns=columns)
    return table[(table != "").all(axis=1) & (table["preposition"] != "of")].reset_index(drop=True)


def evidence_for_verb(modifiers: Modifiers, choices: pd.DataFrame) -> pd.DataFrame:
    """The verb's `preference` and `fit`, less the object's."""
    verb, rival, preposition, noun = (choices[c] for c in ("verb", "object", "preposition", "noun"))
    preference, fit = modifiers.preference, modifiers.fit
    return pd.DataFrame(
        {
            "preference": preference(verb, True, preposition)
            - preference(rival, False, preposition),
            "fit": fit(verb, True, preposition, noun) - fit(rival, False, preposition, noun),
        }
    )


def evaluate_attachments(modifiers: Modifiers, trees: list[Node]) -> pd.DataFrame:
    """Accuracy and log loss. Whatever is fitted to the trees is cross-validated."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_predict

    choices = attachment_choices(trees)
    evidence, gold = evidence_for_verb(modifiers, choices), choices["to_verb"].to_numpy()
    designs = {
        "majority": np.zeros((len(gold), 1)),
        "preposition": pd.get_dummies(choices["preposition"]),
        "preference": evidence[["preference"]],
        "fit": evidence[["fit"]],
        "both": evidence,
    }
    scores = {}
    for name, design in designs.items():
        odds = cross_val_predict(
            LogisticRegression(), design, gold, cv=FOLDS, method="decision_function"
        )
        margin = np.where(gold, odds, -odds)
        scores[name] = (len(gold), (margin > 0).mean(), np.logaddexp(0, -margin).mean())
    return pd.DataFrame.from_dict(scores, "index", columns=["n", "accuracy", "log_loss"])
