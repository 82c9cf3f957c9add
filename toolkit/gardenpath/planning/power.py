"""Power by simulation: from a design, a pilot, or the model's predictions for new stimuli."""

from collections.abc import Mapping, Sequence

import pandas as pd

from gardenpath.errors import InputError, choose
from gardenpath.planning.expectations import Factors, Means, expected_means, planned
from gardenpath.planning.factorial import scenario_of
from gardenpath.planning.noise import PRESETS
from gardenpath.planning.sample_size import smallest_sample
from gardenpath.stats.fitting import fit
from gardenpath.stats.model import MixedResults
from gardenpath.stats.power import Runs, from_means, from_pilot, power_curve
from gardenpath.tables import Source, label_key, read_table

SPILLOVER = 2
SUBJECTS = (20, 40, 60, 80)
STIMULUS_SDS = {"subject": 120.0, "slope": 45.0, "residual": 120.0}


def power(
    source: Source | MixedResults | None = None,
    formula: str | None = None,
    subjects: Sequence[int] | None = None,
    items: Sequence[int] | None = None,
    *,
    target: float | None = None,
    term: str | None = None,
    effect: float | None = None,
    factors: Factors = (),
    means: Means = (),
    effects: Mapping[str, float] | None = None,
    between: Sequence[str] = (),
    between_items: Sequence[str] = (),
    noise: str | None = None,
    family: str = "gaussian",
    link: str | None = None,
    weights: str | None = None,
    subject: str = "subject",
    item: str = "item",
    region: str | None = None,
    conditions: Sequence[str] = (),
    subject_sd: float | None = None,
    slope_sd: float | None = None,
    residual_sd: float | None = None,
    item_sd: float | None = None,
    item_slope_sd: float | None = None,
    simulations: int = 200,
    alpha: float = 0.05,
    seed: int = 0,
    jobs: int = 1,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Power at each number of `subjects` and `items`, or the fewest subjects that reach `target`.

    The truth is one of three. A design is `factors` with cell `means` or `effects` in ms, under a
    `noise` preset; its levels may come from stimuli given as `source`. A pilot is a fit, or data
    and a `formula`. Stimuli alone give the model's `predicted_ms` in the critical `region`.
    SDs are in ms. The columns `effect` and `assumed` say what was taken as true.

    >>> found = gp.power(factors={"load": ["high", "low"]}, means=[480, 400], subjects=[30],
    ...                  simulations=20)
    >>> found[["subjects", "items", "effect", "power"]]
       subjects  items  effect  power
    0        30     24    80.0    1.0
    """
    given = {"subject": subject_sd, "slope": slope_sd, "residual": residual_sd}
    given |= {"item": item_sd, "item_slope": item_slope_sd}
    sds = {name: sd for name, sd in given.items() if sd is not None}
    of_design = any(map(len, (factors, means, effects or (), between, between_items))) or noise
    step = 1
    if isinstance(source, MixedResults) or formula:
        if of_design or sds:
            raise InputError(
                "A pilot brings its own design and noise. Leave out the factors, means and SDs, "
                "or else the pilot and its formula."
            )
        if source is None:
            raise InputError("A formula needs pilot data to be fitted to.")
        if isinstance(source, MixedResults):
            pilot, table = source, source.design.data
        else:
            table = read_table(source)
            pilot = fit(table, str(formula), family=family, link=link, weights=weights)
        scenario = from_pilot(pilot.estimates, table, term, effect, subject, item)
    elif of_design or source is None:
        plan = planned(source, factors, between, between_items, conditions)
        preset = PRESETS[choose(noise or "spr", PRESETS, "noise preset")]
        tested = plan.design.term(term)
        stated = dict(effects or {}) | ({} if effect is None else {":".join(tested): effect})
        cells = expected_means(plan, means, stated, preset.mean_ms)
        scenario = scenario_of(plan.design, cells, tested, preset.overridden(sds, cells.mean()))
        step, items = plan.design.lists, [plan.items] if items is None or not len(items) else items
    elif term:
        raise InputError("A term needs the design's factors, or a pilot and its formula.")
    else:
        sds = STIMULUS_SDS | {choose(name, STIMULUS_SDS, "SD"): sd for name, sd in sds.items()}
        predicted = _predicted_means(source, region, conditions)
        scenario = from_means(predicted, sds["subject"], sds["slope"], sds["residual"], effect)
        step = predicted["condition"].nunique()
    runs = Runs(simulations, alpha, seed, jobs, scheduler)
    if target is None:
        return power_curve(scenario, SUBJECTS if subjects is None else subjects, items, runs)
    if subjects is not None:
        raise InputError("Give numbers of subjects to try, or a target power, but not both.")
    return smallest_sample(scenario, target, items, step, runs)


def _predicted_means(
    stimuli: Source, region: str | None, conditions: Sequence[str]
) -> pd.DataFrame:
    from gardenpath.pipeline import predict  # no other kind of power needs the parser
    from gardenpath.predictors.check import critical_words

    words = predict(stimuli, predictors="predicted_ms")
    if conditions:
        labels = words["condition"].map(label_key)
        wanted = [choose(label_key(name), labels.unique(), "condition") for name in conditions]
        words = words[labels.isin(wanted)]
    critical = critical_words(words, region)
    if not region and "critical_position" in words:
        critical = (words["position"] - words["critical_position"]).between(0, SPILLOVER)
    cells = words[critical].groupby(["item", "condition"], as_index=False)
    return cells.agg(mean=("predicted_ms", "mean"))
