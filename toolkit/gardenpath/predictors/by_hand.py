"""The papers' own way of working: named interpretations, with probabilities given by hand."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import xlogy

from gardenpath.errors import InputError
from gardenpath.nets.valence import valence_support
from gardenpath.predictors.catalogue import COLUMNS
from gardenpath.predictors.options import make_options
from gardenpath.semantics.norms import words
from gardenpath.support.contests import Contests, weigh
from gardenpath.support.focus import focus
from gardenpath.syntax.choices import Choices, Question, shares
from gardenpath.syntax.links import Floats
from gardenpath.tables import Source, numbers, origin, plain, read_table, refuse

STAGE = ["item", "condition", "word"]


class _Given:
    """A long table as arrays of stages by interpretations."""

    def __init__(self, source: Source, outcome: str = "") -> None:
        table = read_table(
            source,
            ["word", "interpretation", *filter(None, [outcome])],
            ["syntax", "valence", "frame"],
        )
        table = table.assign(item=table.get("item", 1), condition=table.get("condition", ""))
        table["interpretation"] = words(table, "interpretation")
        keys = [*STAGE, *["position"] * ("position" in table)]
        refuse(
            table,
            table.duplicated([*keys, "interpretation"]),
            "word",
            "which comes twice. Add a column 'position'.",
        )
        sentence = table.groupby(STAGE[:2], sort=False, dropna=False).ngroup()
        self.table = table = table.iloc[np.lexsort([table.get("position", sentence), sentence])]
        self.stage = table.groupby(keys, sort=False, dropna=False).ngroup().to_numpy()
        self.reading, labels = pd.factorize(table["interpretation"])
        self.stages, self.labels = table.drop_duplicates(keys)[keys], tuple(labels)
        self.listed = self.spread(np.ones(len(table)))
        names = [name for name in table.columns if name not in (*keys, "interpretation", outcome)]
        if not names:
            raise InputError(
                f"{origin(table)}: no source. Add a column of probabilities, such as 'syntax'."
            )
        self.sources = self._sources(names)

    def spread(self, values: Any) -> Floats:
        array = np.zeros((len(self.stages), len(self.labels)))
        array[self.stage, self.reading] = values
        return array

    def _sources(self, names: list[str]) -> dict[str, Floats]:
        given = {name: numbers(self.table, name).fillna(1) for name in names}
        for name, values in given.items():
            refuse(self.table, ~values.between(0, 1), name, "but a probability is from 0 to 1.")
        ones = np.ones(len(self.table))
        frame, fits = (
            given.pop("frame", ones),
            [given.pop(n) for n in names if n.startswith("fit") or n == "valence"],
        )
        valence = valence_support(np.asarray(frame), np.column_stack([ones, *fits]))
        everything = {"syntax": given.pop("syntax", ones), "valence": valence, **given}
        return {name: self.spread(values) for name, values in everything.items()}

    def contests(self, weights: Mapping[str, float]) -> Contests:
        n, k = self.listed.shape
        sentence = self.stages.groupby(STAGE[:2], sort=False, dropna=False).ngroup().to_numpy()
        choices = Choices(
            question=np.full(n, Question.READING),
            pivot=sentence,
            word=np.arange(n),
            now=np.full(n, -1),
            continued=np.diff(sentence, prepend=-1) == 0,
            syntax=shares(self.sources["syntax"]),
            parent=np.arange(k),
        )
        posterior = weigh(
            self.sources, weights, lambda at: origin(self.table, self.stages.index[at])
        )
        verb = np.ones(k, bool)
        return Contests(choices, self.labels, verb, self.sources, posterior, posterior, None)


def by_hand(table: Source, **options: Any) -> pd.DataFrame:
    """The measures for a table with one row for each `word` and `interpretation`.

    Every other column but `item`, `condition` and `position` is a source of support, and an empty
    cell says nothing. `frame` and columns that begin with `fit` go through the valence net.

    >>> table = pd.DataFrame({"word": ["a", "a", "b", "b"], "interpretation": ["MC", "RR"] * 2})
    >>> table["syntax"] = [0.9, 0.1, 0.2, 0.8]
    >>> by_hand(table)["flip"].tolist()
    [0, 1]
    """
    given, settings = _Given(table), make_options(**options)
    contests = given.contests(settings.weights)
    support = focus(contests, contests.choices.word)
    return plain(given.stages).assign(
        **{f"p_{label}": contests.posterior[:, at] for at, label in enumerate(given.labels)},
        preferred=np.array(given.labels)[support.preferred],
        **{name: c.measure(support, settings) for name, c in COLUMNS.items() if c.measure},
        **{name: measure(support) for name, measure in settings.measures.items()},
    )


def fit_weights(table: Source) -> dict[str, float]:
    """The sources' weights that best predict `completions`, the count or share of sentence
    completions with each interpretation. The table is otherwise as for `by_hand`.

    >>> table = pd.DataFrame({"word": ["a", "a", "b", "b"], "interpretation": ["MC", "RR"] * 2})
    >>> table["syntax"] = [0.9, 0.1, 0.2, 0.8]
    >>> round(fit_weights(table.assign(completions=[81, 1, 4, 64]))["syntax"], 1)
    2.0
    """
    given = _Given(table, "completions")
    counts = numbers(given.table, "completions").fillna(0)
    refuse(given.table, counts < 0, "completions", "but a count cannot be negative.")
    possible = given.contests({}).posterior > 0
    refuse(
        given.table,
        (counts > 0) & ~possible[given.stage, given.reading],
        "interpretation",
        "which has completions but no support.",
    )
    observed = given.spread(counts / max(counts.sum(), 1e-300))
    logs = np.log(np.where(possible, np.array(list(given.sources.values())), 1))

    def loss(weights: Floats) -> tuple[float, Floats]:
        posterior = given.contests(
            dict(zip(given.sources, weights.tolist(), strict=True))
        ).posterior
        posterior = shares(posterior * possible).clip(1e-300)
        excess = observed.sum(axis=1, keepdims=True) * posterior - observed
        return -xlogy(observed, posterior).sum(), (logs * excess).sum(axis=(1, 2))

    start = np.ones(len(logs))
    best = minimize(loss, start, jac=True, bounds=[(0, 20)] * len(start), tol=1e-12).x
    return dict(zip(given.sources, best.tolist(), strict=True))
