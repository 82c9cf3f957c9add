"""Power by simulation, over numbers of subjects and items."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from scipy import stats

from gardenpath.errors import InputError, choose, some
from gardenpath.parallel import run_tasks
from gardenpath.stats.anova import Hypotheses, joint_test
from gardenpath.stats.copies import Pilot, unit_of
from gardenpath.stats.design import Design, build_design
from gardenpath.stats.factors import Codes, Factor, as_factor
from gardenpath.stats.formula import Term, parse_formula, split
from gardenpath.stats.kernels import Floats
from gardenpath.stats.prediction import check_simulable, simulate, spreads
from gardenpath.stats.scales import scale_name
from gardenpath.stats.solver import Estimates, solve
from gardenpath.stats.variables import find_column

BATCH = 25
NEGLIGIBLE_MS = 5  # a predicted difference below this is a by-product of wording


@dataclass(frozen=True)
class Runs:
    """How each size of experiment is simulated and tested."""

    simulations: int
    alpha: float
    seed: int
    jobs: int
    scheduler: str | None


@dataclass(frozen=True)
class Scenario:
    """The truth to simulate from, and the test to make."""

    pilot: Pilot
    mean: Floats
    roots: dict[str, Floats]
    shape: Floats
    term: str
    hypothesis: Floats  # rows over the pilot's fixed effects
    effect: float
    assumed: str


def from_pilot(
    fit: Estimates,
    table: pd.DataFrame,
    term: str | None = None,
    effect: float | None = None,
    subject: str = "subject",
    item: str = "item",
) -> Scenario:
    """`term` defaults to the first after the intercept, and `effect` replaces its estimate.

    `table` has the rows that the fit was given, perhaps with further columns.
    """
    design, beta = fit.design, fit.solution.beta.copy()
    check_simulable(design)
    name, hypothesis, own, meaning = _tested(design, term)
    if effect is not None:
        if len(hypothesis) > 1:
            raise InputError(
                f"One effect cannot stand for the {len(hypothesis)} coefficients of {name}. "
                f"Give one of them as the term: {some(design.fixed.names[at] for at in own)}."
            )
        beta[own] += effect - hypothesis @ beta
    effects = hypothesis @ beta
    scale = scale_name(design)
    assumed = (
        f"Assumed effect of {name}, {meaning}, on {scale}: {some(f'{e:.4g}' for e in effects)} "
        f"({'as the pilot estimates it' if effect is None else 'as given'})."
    )
    pilot = _pilot(design, table, subject, item)
    for group in design.groups:
        units = " and ".join(pilot.grows[group.name])
        if group.name.lower() not in (subject.lower(), item.lower()):
            assumed += (
                f" New {units} bring new levels of {group.name}."
                if units
                else f" {group.name} keeps its {group.size} levels."
            )
    mean, largest = design.fixed.values @ beta + design.offset, effects[np.abs(effects).argmax()]
    return Scenario(pilot, mean, *spreads(fit), name, hypothesis, largest, assumed)


def _tested(design: Design, wanted: str | None) -> tuple[str, Floats, np.ndarray, str]:
    """The name of a term or coefficient, its hypothesis, its own columns, and what it means."""
    fixed = design.fixed
    terms = {":".join(term): term for term in design.formula.fixed if term}
    if not terms:
        raise InputError("The formula has no fixed effect to test.")
    names = [*terms, *fixed.names]
    if wanted and wanted not in names:
        parts = sorted(part.strip() for part in split(wanted, ":"))
        wanted = next((name for name in names if sorted(name.split(":")) == parts), wanted)
    name = choose(wanted or names[0], names, "term")
    if name not in terms:
        own = np.array([fixed.names.index(name)])
        others = _interacting(design, fixed.terms[own[0]])
        meaning = f"a coefficient where the columns of {some(others)} are 0" if others else ""
        return name, np.eye(len(fixed.names))[own], own, meaning or "a coefficient"
    hypothesis, own = Hypotheses(design).of(terms[name]), np.flatnonzero(fixed.of(terms[name]))
    if len(hypothesis) == 0:
        raise InputError(f"The pilot cannot tell {name} from the other terms. Test another.")
    if len(hypothesis) == 1:  # in the units of its coefficient, under the fit's contrasts
        own = own[[np.abs(hypothesis[0, own]).argmax()]]
        hypothesis = hypothesis / hypothesis[0, own]
    others = _interacting(design, terms[name])
    factors = design.description.factors(others)
    meanings = [
        f"averaged over {other}" if other in factors else f"at {other} = 0" for other in others
    ]
    return name, hypothesis, own, " and ".join(meanings) or "the whole term"


def _interacting(design: Design, term: Term) -> list[str]:
    outer = (other for other in design.formula.fixed if set(term) < set(other))
    return list(dict.fromkeys(name for other in outer for name in other if name not in term))


def _pilot(design: Design, table: pd.DataFrame, subject: str, item: str) -> Pilot:
    """With no column of items, a subject's rows count as one item."""
    if item == "item" and item not in table.columns.str.lower():
        table = table.assign(item=0)
    labels = {"subjects": find_column(table, subject), "items": find_column(table, item)}
    codes = {unit: as_factor(table[name]).codes[design.used] + 1 for unit, name in labels.items()}
    return Pilot(design, {name: unit_of(design, rows) for name, rows in codes.items()})


def from_means(
    means: pd.DataFrame,
    subject_sd: float,
    slope_sd: float,
    residual_sd: float,
    effect: float | None = None,
) -> Scenario:
    """A Latin square over the `item`, `condition` and `mean` given. Items vary as the means do.

    `effect` replaces the mean difference of the second condition from the first.
    """
    item, condition = pd.factorize(means["item"])[0], as_factor(means["condition"]).without_unused()
    lists = len(condition.levels)
    if lists < 2 or len(means) != lists * (item.max() + 1) or item.max() < 1:
        raise InputError("Power needs two or more items, each in the same two or more conditions.")
    if not min(subject_sd, slope_sd) >= 0 < residual_sd:
        raise InputError("Standard deviations cannot be negative, and the residual's is above 0.")
    mean = means["mean"].to_numpy(float)
    averages = np.bincount(condition.codes, mean) / condition.counts
    if effect is not None:
        if lists > 2:
            raise InputError("An effect is the difference of two conditions. Name the two.")
        shift = np.array([0, effect - (averages[1] - averages[0])])
        mean, averages = mean + shift[condition.codes], averages + shift
    stated = ", ".join(f"{n} {ms:.1f} ms" for n, ms in zip(condition.levels, averages, strict=True))
    if effect is None and np.ptp(averages) < NEGLIGIBLE_MS:
        raise InputError(
            f"The model cannot tell these conditions apart in the critical region ({stated}), so "
            "it gives no effect to find, whatever readers do. Give the effect that you expect "
            "with --effect, in ms, or give pilot data."
        )
    roots = {
        "subject": np.diag([subject_sd, *[slope_sd] * (lists - 1)]),
        "item": np.zeros((lists, lists)),
    }
    difference = averages[1] - averages[0] if lists == 2 else np.ptp(averages)
    source = "as the model predicts it" if effect is None else "as given"
    assumed = f"Assumed effect of condition: {difference:.1f} ms, {source} ({stated})."
    pilot, hypothesis = _latin_square(item, condition), np.eye(lists)[1:]
    shape = np.array([residual_sd**2])
    return Scenario(pilot, mean, roots, shape, "condition", hypothesis, difference, assumed)


def _latin_square(item: Codes, condition: Factor) -> Pilot:
    """One subject for each list."""
    table = pd.DataFrame(
        {
            "rt": np.arange(len(item)),  # a stand-in for each simulation's response
            "condition": pd.Categorical(condition.codes),
            "item": item,
            "subject": (condition.codes - item) % len(condition.levels),
        }
    )
    formula = parse_formula("rt ~ condition + (condition | subject) + (condition | item)")
    design = build_design(formula, table, {"condition": "half"}, check_groups=False)
    return _pilot(design, table, "subject", "item")


def power_curve(
    scenario: Scenario,
    subjects: Sequence[int],
    items: Sequence[int] | None,
    runs: Runs,
) -> pd.DataFrame:
    """The share of simulated experiments that reject, with its exact 95% interval.

    An experiment too small to estimate the effect does not reject, and is counted as `untestable`.
    """
    simulations, alpha = runs.simulations, runs.alpha
    if items is None or len(items) == 0:
        items = [scenario.pilot.units["items"].size]
    elif scenario.pilot.units["items"].size == 1 and max(items) > 1:
        raise InputError(
            "Numbers of items need a pilot with two or more. Name their column with --item, and "
            "give the pilot's table if the formula lacks that column."
        )
    if min(subjects, default=0) < 2 or min(items) < 1 or simulations < 1 or not 0 < alpha < 1:
        raise InputError(
            "Power needs 2 or more subjects, 1 or more simulations, and 0 < alpha < 1."
        )
    sizes = list(product(subjects, items))
    starts = range(0, simulations, BATCH)
    tasks = [(*size, range(at, min(at + BATCH, simulations))) for size in sizes for at in starts]
    work = partial(_p_values, scenario, runs.seed)
    batches = run_tasks(work, tasks, "Simulating", runs.jobs, runs.scheduler)
    p = np.concatenate(list(batches)).reshape(len(sizes), -1)
    hits = (p < alpha).sum(axis=1)
    bounds = [stats.binomtest(int(hit), simulations).proportion_ci() for hit in hits]
    return pd.DataFrame(sizes, columns=["subjects", "items"]).assign(
        term=scenario.term,
        simulations=simulations,
        power=hits / simulations,
        lower=[bound.low for bound in bounds],
        upper=[bound.high for bound in bounds],
        effect=scenario.effect,
        untestable=np.isnan(p).sum(axis=1),
        assumed=scenario.assumed,
    )


def _p_values(scenario: Scenario, seed: int, task: tuple[int, int, range]) -> list[float]:
    subjects, items, runs = task
    return [
        _p_value(scenario, subjects, items, np.random.default_rng([seed, subjects, items, run]))
        for run in runs
    ]


def _p_value(scenario: Scenario, subjects: int, items: int, rng: np.random.Generator) -> float:
    design, copied = scenario.pilot.experiment({"subjects": subjects, "items": items}, rng)
    aliasing = design.aliasing
    if len(copied) <= aliasing.kept.sum():
        return np.nan
    rows = scenario.pilot.design.aliasing.widened(scenario.hypothesis)
    response = simulate(design, scenario.mean[copied], scenario.roots, scenario.shape, rng)
    if not aliasing.estimable(rows).all() or np.ptp(response) == 0:
        return np.nan
    fit = solve(replace(design, response=response))
    return joint_test(fit, rows[:, aliasing.kept])["p"]
