"""Power by simulation, over numbers of subjects and items."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from scipy import stats

from gardenpath.errors import InputError, choose
from gardenpath.parallel import run_tasks
from gardenpath.stats.design import build_design
from gardenpath.stats.fitting import Contrasts
from gardenpath.stats.formula import Formula, parse_formula
from gardenpath.stats.kernels import Floats
from gardenpath.stats.model import MixedModel, MixedResults
from gardenpath.stats.prediction import simulate, spreads
from gardenpath.stats.variables import find_column

BATCH = 25


@dataclass(frozen=True)
class Scenario:
    """The truth to simulate from. A new subject or item copies the rows of one in `data`."""

    formula: Formula
    data: pd.DataFrame
    mean: Floats
    roots: dict[str, Floats]
    sd: float | None
    term: str
    contrasts: Contrasts = None
    subject: str = "subject"
    item: str = "item"


def from_pilot(
    fit: MixedResults,
    term: str | None = None,
    effect: float | None = None,
    subject: str = "subject",
    item: str = "item",
) -> Scenario:
    """`term` defaults to the first after the intercept, and `effect` replaces its estimate."""
    design, beta = fit.design, fit.params.copy()
    terms = [":".join(t) for t in design.formula.fixed if t]
    if not terms:
        raise InputError("The formula has no fixed effect to test.")
    term = choose(term or terms[0], [*beta.index, *terms], "term")
    owners = zip(design.fixed.names, design.fixed.terms, strict=True)
    if len(columns := [name for name, owner in owners if term in (name, ":".join(owner))]) == 1:
        term = columns[0]
    if effect is not None:
        beta[choose(term, beta.index, "single coefficient for the effect:")] = effect
    data = design.data[design.used]
    subject = find_column(data, subject)
    if item == "item" and item not in data.columns.str.lower():
        data = data.assign(item=0)
    mean = design.fixed.values @ beta.to_numpy()
    names = subject, find_column(data, item)
    return Scenario(design.formula, data, mean, *spreads(fit), term, design.coder.contrasts, *names)


def from_means(
    means: pd.DataFrame, subject_sd: float, slope_sd: float, residual_sd: float
) -> Scenario:
    """A Latin square over the `item`, `condition` and `mean` given. Items vary as the means do."""
    item, condition = pd.factorize(means["item"])[0], pd.factorize(means["condition"])[0]
    k = condition.max() + 1
    if k < 2 or len(means) != k * (item.max() + 1) or item.max() < 1:
        raise InputError("Power needs two or more items, each in the same two or more conditions.")
    if not min(subject_sd, slope_sd) >= 0 < residual_sd:
        raise InputError("Standard deviations cannot be negative, and the residual's is above 0.")
    data = means.assign(subject=(condition - item) % k, condition=means["condition"].astype(str))
    formula = parse_formula("mean ~ condition + (condition | subject) + (condition | item)")
    roots = {"subject": np.diag([subject_sd, *[slope_sd] * (k - 1)]), "item": np.zeros((k, k))}
    mean = means["mean"].to_numpy()
    return Scenario(formula, data, mean, roots, residual_sd, "condition", {"condition": "half"})


def power_curve(
    scenario: Scenario,
    subjects: Sequence[int],
    items: Sequence[int] | None = None,
    simulations: int = 200,
    alpha: float = 0.05,
    seed: int = 0,
    jobs: int = 1,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """The share of simulated experiments that reject, with its exact 95% interval."""
    items = items or [scenario.data[scenario.item].nunique()]
    if min(subjects) < 2 or min(items) < 1 or simulations < 1 or not 0 < alpha < 1:
        raise InputError(
            "Power needs 2 or more subjects, 1 or more simulations, and 0 < alpha < 1."
        )
    sizes = list(product(subjects, items))
    starts = range(0, simulations, BATCH)
    tasks = [(*size, range(at, min(at + BATCH, simulations))) for size in sizes for at in starts]
    batches = run_tasks(partial(_p_values, scenario, seed), tasks, "Simulating", jobs, scheduler)
    hits = (np.concatenate(list(batches)).reshape(len(sizes), -1) < alpha).sum(axis=1)
    bounds = [stats.binomtest(int(hit), simulations).proportion_ci() for hit in hits]
    return pd.DataFrame(sizes, columns=["subjects", "items"]).assign(
        term=scenario.term,
        simulations=simulations,
        power=hits / simulations,
        lower=[bound.low for bound in bounds],
        upper=[bound.high for bound in bounds],
    )


def _p_values(scenario: Scenario, seed: int, task: tuple[int, int, range]) -> list[float]:
    subjects, items, runs = task
    found = []
    for run in runs:
        rng = np.random.default_rng([seed, subjects, items, run])
        data, mean = _experiment(scenario, subjects, items, rng)
        binary = scenario.sd is None
        design = build_design(scenario.formula, data, scenario.contrasts, binary)
        response = simulate(design, mean, scenario.roots, scenario.sd, rng)
        family = "binomial" if binary else "gaussian"
        fit = MixedModel(replace(design, response=response), family=family).fit()
        tests = fit.pvalues if scenario.term in fit.params else fit.anova().set_index("term")["p"]
        found.append(tests[scenario.term])
    return found


def _experiment(
    scenario: Scenario, subjects: int, items: int, rng: np.random.Generator
) -> tuple[pd.DataFrame, Floats]:
    rows = pd.DataFrame({"row": np.arange(len(scenario.data))})
    for name, count in ((scenario.subject, subjects), (scenario.item, items)):
        codes, distinct = pd.factorize(scenario.data[name])
        copied = np.resize(rng.permutation(len(distinct)), count)
        copies = pd.DataFrame({"old": copied, f"new {name}": np.arange(count)})
        rows = rows.assign(old=codes[rows["row"]]).merge(copies, on="old")
    labels = {name: rows[f"new {name}"].to_numpy() for name in (scenario.subject, scenario.item)}
    return scenario.data.iloc[rows["row"]].assign(**labels), scenario.mean[rows["row"]]
