"""Tests of the fixed terms, as SAS and lmerTest define them.

A term's type III hypothesis involves no term but those that contain it, and is orthogonal to
theirs. That is stated over one indicator column a cell, so no coding, level order or unit can
change it, even where cells are empty.
"""

from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from gardenpath.errors import InputError, some
from gardenpath.stats import satterthwaite
from gardenpath.stats.aliasing import independent_columns
from gardenpath.stats.description import Columns
from gardenpath.stats.design import Design
from gardenpath.stats.formula import Term
from gardenpath.stats.kernels import Floats
from gardenpath.stats.solver import Estimates

TYPES = {"1": 1, "2": 2, "3": 3, "I": 1, "II": 2, "III": 3}


class Hypotheses:
    """Works in an orthonormal basis of the model's columns, where sizes do not matter."""

    def __init__(self, design: Design) -> None:
        self.design = design
        self.basis, self.triangle = np.linalg.qr(design.fixed.values)
        self.terms = list(dict.fromkeys(design.fixed.terms))  # a wholly aliased term is left out
        self.treatment = design.description.with_treatment_coding()
        self.contrasted = self.treatment.contrasted(design.formula.fixed)

    def _in_basis(self, term: Term, contrasted: set[str]) -> Floats:
        columns = self.treatment.term_columns(term, contrasted, self.design.values, len(self.basis))
        return self.basis.T @ columns.values

    @cached_property
    def cells(self) -> dict[Term, Floats]:
        return {term: self._in_basis(term, set()) for term in self.terms}

    def _cells_of(self, terms: list[Term]) -> Floats:
        return np.hstack([self.triangle[:, :0], *(self.cells[term] for term in terms)])

    def contains(self, outer: Term, term: Term) -> bool:
        """`outer` adds factors to `term`, and nothing else."""
        added = set(outer) - set(term)
        return set(term) < set(outer) and len(self.treatment.factors(added)) == len(added)

    def nested_in(self, term: Term) -> list[str]:
        """The factors written within the term, as b is in a/b."""
        found: list[str] = []
        for at, outer in enumerate(self.terms):
            margins = (set(outer) - {name} for name in term)
            if self.contains(outer, term) and not all(
                any(margin <= set(earlier) for earlier in self.terms[:at]) for margin in margins
            ):
                found += [name for name in outer if name not in (*term, *found)]
        return found

    def of(self, term: Term) -> Floats:
        """Rows over the fixed effects. Each compares a level with the first, as lmerTest's do."""
        if term not in self.terms:
            return self.triangle[:0]
        outer = [other for other in self.terms if self.contains(other, term)]
        unrelated = [other for other in self.terms if other != term and other not in outer]
        free = _beyond(np.eye(len(self.triangle)), self._cells_of(unrelated))
        only_outer = _beyond(free, self.cells[term])
        outer_cells = self._cells_of(outer)
        allowed = free.T @ outer_cells @ (outer_cells.T @ only_outer)
        tested = free @ np.linalg.qr(allowed, "complete")[0][:, only_outer.shape[1] :]
        own = self._in_basis(term, self.contrasted[term])
        loadings = tested.T @ own
        named = independent_columns(loadings, np.linalg.norm(own, axis=0))
        return np.linalg.pinv(loadings[:, named], rtol=0) @ tested.T @ self.triangle

    def in_sequence(self, term: Term) -> Floats:
        """Type I: the term after those before it."""
        return (self.triangle / self.triangle.diagonal()[:, None])[self.design.fixed.of(term)]


def _after(root: Floats, columns: Columns, term: Term, later: list[Term]) -> Floats:
    """The term, adjusted for all but the `later` terms. `root` is of X'X, or of a precision."""
    stage = np.array([2 if owner in later else owner == term for owner in columns.terms], int)
    order = np.argsort(stage, kind="stable")
    triangle = np.asarray(np.linalg.qr(root[:, order], "r"))
    return (triangle / triangle.diagonal()[:, None])[stage[order] == 1][:, np.argsort(order)]


def _beyond(space: Floats, columns: Floats) -> Floats:
    """An orthonormal basis of the part of `space` that is orthogonal to `columns`."""
    inside = space.T @ columns
    spanning = inside[:, independent_columns(inside, np.linalg.norm(columns, axis=0))]
    return space @ np.linalg.qr(spanning, "complete")[0][:, spanning.shape[1] :]


def joint_test(fit: Estimates, rows: Floats) -> dict[str, float]:
    """That every row's sum of the fixed effects is 0."""
    count, wald = len(rows), np.nan
    if count:
        effect = rows @ fit.solution.beta
        wald = float(effect @ np.linalg.solve(rows @ fit.solution.covariance @ rows.T, effect))
    if not fit.gaussian:
        return {"num_df": count, "chisq": wald, "p": special.chdtrc(count, wald)}
    df, ratio = (satterthwaite.f_df(fit, rows), wald / count) if count else (np.nan, np.nan)
    p = special.fdtrc(count, df, ratio)
    return {"num_df": count, "den_df": df, "sum_sq": wald * fit.scale, "F": ratio, "p": p}


def _rows(fit: Estimates, hypotheses: Hypotheses, term: Term, kind: int) -> Floats:
    fixed = fit.design.formula.fixed
    # For a lone term the types agree, and lmerTest takes its df from the rows of type I.
    if sum(map(bool, fixed)) == 1 or kind == 1 and fit.gaussian:
        return hypotheses.in_sequence(term)
    if kind == 3:
        return hypotheses.of(term)
    if fit.gaussian:
        outer = [other for other in fixed if hypotheses.contains(other, term)]
        return _after(hypotheses.triangle, fit.design.fixed, term, outer)
    # As in car::Anova, the estimates' own covariance takes the place of X'X.
    outer = [other for other in fixed if set(term) < set(other)]
    root = np.linalg.inv(np.linalg.cholesky(fit.solution.covariance))
    later = outer if kind == 2 else list(fixed[fixed.index(term) + 1 :])
    return _after(root, fit.design.fixed, term, later)


def term_tests(fit: Estimates, kind: int | str = 3) -> pd.DataFrame:
    if (number := TYPES.get(str(kind).upper())) is None:
        raise InputError(f"The type of an anova is 1, 2 or 3, and not {kind}.")
    hypotheses, tests = Hypotheses(fit.design), []
    for term in filter(None, fit.design.formula.fixed):
        rows = _rows(fit, hypotheses, term, number)
        note = _note(hypotheses, term, len(rows), number)
        tests.append({"term": ":".join(term), **joint_test(fit, rows), "note": note})
    table = pd.DataFrame(tests, columns=["term", *joint_test(fit, np.empty((0, 0))), "note"])
    return table if any(table["note"]) else table.drop(columns="note")


def _note(hypotheses: Hypotheses, term: Term, tested: int, kind: int) -> str:
    design = hypotheses.design
    if cells := design.empty_cells(term):
        return f"No row has {some(cells)}."
    if tested < (columns := design.every_column.of(term).sum()):
        return f"Other terms determine {columns - tested} of its {columns} columns."
    if kind == 3 and (nested := hypotheses.nested_in(term)):
        return f"Averaged over {some(nested)}; lmerTest tests it at one level."
    return ""
