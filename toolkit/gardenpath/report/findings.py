"""A model's coefficients as sentences, each saying where in the design it holds."""

import re
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from gardenpath.errors import some
from gardenpath.report.effects import ALPHA, omnibus_test
from gardenpath.report.labels import PLAIN, Labels
from gardenpath.report.tables import p_text, rounded
from gardenpath.stats.bayes.posterior import Posterior
from gardenpath.stats.formula import Term
from gardenpath.stats.model import MixedResults
from gardenpath.stats.scales import scale_name

Fit = MixedResults | Posterior
MIXED_MODELS = (
    "Mixed models maximised the profiled likelihood of lme4 (Bates, Mächler, Bolker & Walker, "
    "2015), with Satterthwaite's degrees of freedom as in lmerTest (Kuznetsova, Brockhoff & "
    "Christensen, 2017)."
)
UNPARSED = "the grammar has no analysis"
TINY = 1e-8


def outcome(fit: Fit, labels: Labels = PLAIN) -> str:
    design = fit.design
    if design.success and design.trials is None:
        response = labels.variable(design.formula.response)
        return f"the chance that {response} is {labels(design.success)}"
    return scale_name(design).replace(
        design.formula.response, labels.variable(design.formula.response)
    )


def effects(fit: Fit) -> pd.DataFrame:
    """The coefficients with their intervals and `variables`, and no intercept or threshold."""
    columns, (lower, upper) = fit.design.fixed, fit.conf_int().to_numpy().T
    terms = {name: term for name, term in zip(columns.names, columns.terms, strict=True) if term}
    table = fit.fixed.assign(lower=lower, upper=upper)
    table = table[table["term"].isin(terms)]
    return table.assign(variables=pd.Series(map(terms.get, table["term"]), table.index, object))


def left_out(account: pd.DataFrame, unit: str, place: str) -> list[str]:
    """Rows that cleaning kept and that a model still could not use."""
    counts = account.set_index("step")["count"]
    gaps = counts[counts.index.str.match(f"no value of |{UNPARSED}")]
    reasons = "; ".join(f"{reason} ({count:,})" for reason, count in gaps.items())
    return [f"Some {unit}s are left out of {place}: {reasons}."] if reasons else []


def coefficient_findings(
    fit: Fit,
    anova: pd.DataFrame | None,
    labels: Labels = PLAIN,
    told: Collection[Term] = (),
    sizes: Mapping[Term, str] | None = None,
) -> list[str]:
    """One for every coefficient, and for a simple effect the test of its main effect too.

    Each begins in lower case. Terms already `told` are left out, and `sizes` are added to theirs.
    """
    sentences = []
    rows = effects(fit)
    for _, coefficients in rows.groupby(pd.factorize(rows["variables"])[0]):
        if (term := coefficients["variables"].iloc[0]) in told:
            continue
        fixed_at, averaged = _conditions(fit, term, labels)
        size = "" if fixed_at else (sizes or {}).get(term, "")
        sentences += [
            _sentence(fit, term, row, labels) + size for row in coefficients.to_dict("records")
        ]
        others = [*fixed_at, *averaged]
        if fixed_at and anova is not None and all(_levels(fit, name) for name in others):
            sentences += _main_effect(term, others, anova, labels)
    return sentences


def term_names(fit: Fit, labels: Labels = PLAIN, placed: bool = True) -> dict[str, str]:
    """In words, for R's name of each term and coefficient. If `placed`, a simple effect says at
    which level of the other factors it holds, which says nothing of a random slope."""
    names = {
        ":".join(term): " × ".join(map(labels.variable, term)) for term in fit.design.formula.fixed
    }
    for row in effects(fit).to_dict("records"):
        changes, places = _parts(fit, row["variables"], row["term"], labels)
        fixed_at = _conditions(fit, row["variables"], labels)[0] if placed else {}
        where = " and ".join([*places, *fixed_at.values()])
        names[row["term"]] = ", where ".join(filter(None, [" × ".join(changes), where]))
    return names | {"(Intercept)": "intercept"}


def _levels(fit: Fit, variable: str) -> tuple[str, ...] | None:
    return fit.design.description.variables[variable].levels


def _hypotheses(fit: Fit, variable: str) -> pd.DataFrame:
    """The weights on a factor's levels that the intercept, and then each contrast, estimates."""
    coding = fit.design.description.variables[variable].coding
    assert coding
    weights = np.linalg.pinv(np.insert(coding.matrix, 0, 1, axis=1))
    return pd.DataFrame(weights, ["", *coding.names], _levels(fit, variable))


def _conditions(fit: Fit, term: Term, labels: Labels) -> tuple[dict[str, str], list[str]]:
    """The variables that a term interacts with: those held at one value, and those averaged."""
    fixed_at, averaged = {}, []
    terms = fit.design.formula.fixed
    for name in dict.fromkeys(v for t in terms if set(term) < set(t) for v in t if v not in term):
        shown = labels.variable(name)
        if not _levels(fit, name):
            values = np.asarray(fit.design.values[name])
            centred = abs(values.mean()) < 0.01 * values.std()
            fixed_at[name] = f"{shown} is at its mean" if centred else f"{shown} is 0"
        elif np.ptp(weights := _hypotheses(fit, name).iloc[0]) < TINY:
            averaged.append(name)
        elif (weights.abs() > TINY).sum() == 1:
            fixed_at[name] = f"{shown} is {labels(weights.idxmax())}"
        else:
            fixed_at[name] = f"the contrasts of {shown} are 0"
    for name in term:
        if any(re.fullmatch(rf"I\({re.escape(name)}\^\d\)", v) for t in terms for v in t):
            fixed_at[name] = f"{labels.variable(name)} is 0"
    return fixed_at, averaged


def _contrast(fit: Fit, variable: str, suffix: str, labels: Labels) -> str:
    shown = labels.variable(variable)
    if not _levels(fit, variable):
        return f"{shown} [{suffix}]" if suffix else shown
    weights = _hypotheses(fit, variable).iloc[1:].loc[suffix]
    above, below = (some(map(labels, weights.index[s * weights > TINY]), 3) for s in (1, -1))
    named = "" if suffix in weights.index and above == labels(suffix) else f"contrast {suffix}: "
    return f"{shown} [{named}{above} vs {below}]"


def _parts(fit: Fit, term: Term, coefficient: str, labels: Labels) -> tuple[list[str], list[str]]:
    """What a coefficient changes, and the levels within which it does."""
    parts = re.fullmatch(":".join(f"{re.escape(name)}(.*?)" for name in term), coefficient, re.S)
    contrasted = fit.design.description.contrasted(fit.design.formula.fixed)[term]
    changes, places = [], []
    for name, suffix in zip(term, parts.groups() if parts else (), strict=True):
        if _levels(fit, name) and name not in contrasted:  # it has a column for each level
            places.append(f"{labels.variable(name)} is {labels(suffix)}")
        else:
            changes.append(_contrast(fit, name, suffix, labels))
    return changes, places


def _sentence(fit: Fit, term: Term, row: dict[Any, Any], labels: Labels) -> str:
    fixed_at, averaged = _conditions(fit, term, labels)
    changes, places = _parts(fit, term, row["term"], labels)
    where = " and ".join([*places, *fixed_at.values()])
    scope = "".join(
        [
            f"where {where}, " if where else "",
            f"averaged over {' and '.join(map(labels.variable, averaged))}, " if averaged else "",
        ]
    )
    size = f"b = {rounded(row['estimate'])}, SE = {rounded(row['se'])}"
    if not changes:
        return f"{scope}the model has a term for that cell ({size})."
    (test, reliable), positive = _test(row, len(term) == 1), row["estimate"] > 0
    if len(changes) > 1:
        sign = ("positive" if positive else "negative") if reliable else "not reliable"
        claim = f"the interaction {' × '.join(changes)} on {outcome(fit, labels)} is {sign}"
    else:
        change = ("raises" if positive else "lowers") if reliable else "does not reliably change"
        claim = f"{changes[0]} {change} {outcome(fit, labels)}"
    simple = "a simple effect: " if where else ""
    return f"{scope}{claim} ({simple}{size}, {test})."


def _test(row: dict[Any, Any], alone: bool) -> tuple[str, bool]:
    """The evidence on a coefficient, and whether it rules out 0. An interaction on the log scale
    is no difference in ms."""
    if "p" in row:
        test = f"t({row['df']:.1f}) = {row['t']:.2f}" if "t" in row else f"z = {row['z']:.2f}"
        return f"{test}, {p_text(row['p'])}", row["p"] < ALPHA
    test = f"95% CrI [{row['lower']:.3g}, {row['upper']:.3g}]"
    if alone and "ms" in row:
        test += f"; about {row['ms']:.3g} ms [{row['ms_lower']:.3g}, {row['ms_upper']:.3g}]"
    return test, row["lower"] * row["upper"] > 0


def _main_effect(term: Term, over: list[str], anova: pd.DataFrame, labels: Labels) -> list[str]:
    names, others = ([labels.variable(name) for name in part] for part in (term, over))
    what = f"main effect of {names[0]}" if len(term) == 1 else f"interaction {' × '.join(names)}"
    return [
        f"averaged over {' and '.join(others)}, the {what} is "
        f"{'reliable' if row['p'] < ALPHA else 'not reliable'} ({omnibus_test(row)})."
        for row in anova[(anova["term"] == ":".join(term)) & anova["p"].notna()].to_dict("records")
    ]
