"""Narayanan & Jurafsky (2004) against our values: with their numbers, and the bundled models."""

from typing import Any

import numpy as np
import pandas as pd

from gardenpath.english.tags import PASSIVE
from gardenpath.pipeline import predict
from gardenpath.predictors.explain import explain
from gardenpath.report.replication.narayanan_jurafsky import (
    CLOSE,
    BundledOne,
    BundledTwo,
    Difficulty,
    Examples,
    Replicated,
    StudyOne,
    StudyTwo,
)
from gardenpath.study.dataset import select
from gardenpath.study.replication import study_one, study_two
from gardenpath.study.replication.comparison import beside
from gardenpath.study.replication.study_one import CONDITIONS, SCALED, SETTINGS, STAGES
from gardenpath.study.spec import Replication, Study
from gardenpath.syntax.lexicon import bundled_tables
from gardenpath.tables import read_table

W_FLIPS = (1.2, 1.5, 2.0, 2.5, 3.0)
CROSSING = ["delta", "shift", "kl"]
FLIP_PLACES = ["at by", "by the"]
BEAM_SENTENCES = (
    "The horse raced past the barn fell.",
    "The complex houses married and single students and their families.",
)
Printed = dict[str, Any]


def replicate(study: Study, spec: Replication) -> Replicated:
    verbs, relatives, complements = (
        read_table(study.find(spec.files[name])) for name in ("verbs", "relatives", "complements")
    )
    return Replicated(
        _study_one(verbs, spec.printed),
        _study_two(spec.printed),
        _bundled_one(relatives, verbs, spec.printed),
        _bundled_two(complements),
        _examples(spec.printed),
    )


def _difficulty(results: pd.DataFrame, printed: Printed) -> Difficulty:
    ours, theirs = study_one.scaled_difficulty(results), printed["figures_25_26"]
    sources = {"ours": ours, "printed": theirs, "readers": printed["readers"]}
    lines = {
        c: pd.DataFrame({name: shares[c] for name, shares in sources.items()}, SCALED)
        for c in CONDITIONS
    }
    return Difficulty(beside(ours, theirs, SCALED), lines)


def _study_one(verbs: pd.DataFrame, printed: Printed) -> StudyOne:
    first, _, last = SETTINGS
    results = {setting: study_one.model(verbs, setting) for setting in SETTINGS}
    ratios = (
        results[first]
        .assign(ratio=lambda rows: rows["p_MC"] / rows["p_RR"])
        .pivot_table("ratio", ["item", "condition"], "word")
    )
    at_verb = {verb: ratios.loc[verb, "verb"][list(CONDITIONS)] for verb in printed["appendix_c"]}
    appendix = beside(at_verb, printed["appendix_c"], CONDITIONS)
    items, rates = len(verbs.dropna()), printed["flip_rates"]
    counts = {setting: study_one.flip_counts(results[setting]) for setting in SETTINGS}
    flips = {f"{s}, {c}": counts[s][c] for s in SETTINGS for c in CONDITIONS}
    claimed = {f"{s}, {c}": [items * rates[c], np.nan] for s in SETTINGS for c in CONDITIONS}
    posteriors = results[last].pivot_table("p_MC", "word", "condition").loc[list(STAGES)]
    stepped = {w: study_one.model(verbs, last, ("noun", *SCALED), w_flip=w) for w in W_FLIPS}
    accuracy = [study_one.classified(stepped[2.0], m) for m in ("delta", "flip", "difficulty")]
    return StudyOne(
        items=items,
        table_4=beside(_examine(verbs, ratios), printed["table_4"], STAGES),
        appendix_c=appendix,
        close_ratios=(appendix["difference"].abs() <= CLOSE * appendix["printed"]).sum(),
        flips=beside(flips, claimed, FLIP_PLACES),
        printed_rate=rates[CONDITIONS[0]],
        most_flips=max(found[CONDITIONS[0]][0] for found in counts.values()),
        ratios=ratios.groupby("condition").mean()[list(STAGES[1:])].T.rename_axis(None),
        posteriors=posteriors.rename_axis(None),
        figures_22_23=beside(dict(posteriors.items()), printed["figures_22_23"], STAGES),
        figure_24=beside(
            {"ours": accuracy}, {"ours": printed["figure_24"]}, ["delta", "flip", "both"]
        ),
        difficulty=_difficulty(stepped[2.0], printed),
        sweep=_sweep(stepped),
    )


def _examine(verbs: pd.DataFrame, ratios: pd.DataFrame) -> dict[str, list[float]]:
    """Table 4, whose first column has the noun's roles before the verb is read."""
    examine, table = verbs.set_index("verb").loc["examine"], {}
    for condition in CONDITIONS:
        noun = condition.replace(" ", "_")
        opening = examine[f"{noun}_as_agent"] / examine[f"{noun}_as_patient"]
        table[condition] = [opening, *ratios.loc[("examine", condition), list(STAGES[1:])]]
    return table


def _sweep(stepped: dict[float, pd.DataFrame]) -> pd.DataFrame:
    rows = []
    for w_flip, results in stepped.items():
        shares = {
            f"{condition}, {stage}": share
            for condition, values in study_one.scaled_difficulty(results).items()
            for stage, share in zip(SCALED, values, strict=True)
        }
        classified = study_one.classified(results, "difficulty")
        rows.append({"w_flip": w_flip, "classified": classified, **shares})
    return pd.DataFrame(rows)


def _study_two(printed: Printed) -> StudyTwo:
    results = study_two.model()
    delta = results.pivot_table("delta", "word", "condition").loc[list(study_two.STAGES)]
    return StudyTwo(
        results[["condition", "word", "p_SC", "p_DO", *CROSSING]],
        beside(dict(delta.items()), printed["table_6"], study_two.STAGES),
        study_two.crossover(results, CROSSING),
    )


def _bundled_one(stimuli: pd.DataFrame, verbs: pd.DataFrame, printed: Printed) -> BundledOne:
    words = predict(select(stimuli, {"ambiguity": ["ambiguous"]}))
    stage = words["position"].map(dict(enumerate(STAGES, 2)))
    results = words.assign(word=stage, condition=words["subject_fit"]).dropna(subset="word")
    items, flips = results["item"].nunique(), study_one.flip_counts(results)
    claimed = {c: [items * printed["flip_rates"][c], np.nan] for c in CONDITIONS}
    lexicon = pd.DataFrame(
        {"participle": _participle_shares(), "intransitive": _intransitive_shares()}
    )
    both = verbs.set_index("verb")[list(lexicon)].join(lexicon.add_suffix("_ours")).dropna()
    agreement = [
        (c, both[c].mean(), both[f"{c}_ours"].mean(), both[c].corr(both[f"{c}_ours"]))
        for c in lexicon
    ]
    return BundledOne(
        items=items,
        flips=beside(flips, claimed, FLIP_PLACES),
        agents=flips[CONDITIONS[0]][0],
        patients=flips[CONDITIONS[1]][0],
        conflicts=results.pivot_table("conflict", "condition", "word")[list(STAGES)].reset_index(),
        difficulty=_difficulty(results, printed),
        verbs=len(both),
        appendix_b=pd.DataFrame(
            agreement, columns=["probability", "printed mean", "our mean", "r"]
        ),
    )


def _participle_shares() -> pd.Series:
    counts = bundled_tables()[0].pivot_table("count", "lemma", "tag", "sum", fill_value=0)
    return 1 - counts["VBD"] / counts[["VBD", "VBN", PASSIVE]].sum(axis=1)


def _intransitive_shares() -> pd.Series:
    return (
        bundled_tables()[1]
        .xs("active", level="voice")[["intransitive", "prepositional"]]
        .sum(axis=1)
    )


def _bundled_two(stimuli: pd.DataFrame) -> BundledTwo:
    regions = predict(stimuli, by="region")
    measures = [*CROSSING, "difficulty", "conflict"]
    crossover = study_two.crossover(regions.assign(word=regions["region"]), measures)
    return BundledTwo(regions["item"].nunique(), crossover)


def _examples(printed: Printed) -> Examples:
    forms = {"participle": _participle_shares()[["select", "search"]]}
    selected, searched = _passive("selected"), _passive("searched")
    after_verb, at_start = _number_costs("The lawyer insisted that"), _number_costs("That")
    pruned = {
        sentence: predict([sentence], preset="jurafsky").query("pruned == 1")["word"].tolist()
        for sentence in BEAM_SENTENCES
    }
    held = [selected > searched, after_verb[0] > after_verb[1], at_start[0] < at_start[1]]
    return Examples(
        beside(forms, printed["section_4_1"], ["selected", "searched"]),
        (selected, searched),
        after_verb,
        at_start,
        pruned,
        [*held, *map(bool, pruned.values())],
    )


def _passive(verb: str) -> float:
    last = explain(f"The room {verb}", shown=0).query("position == 3 and pivot == @verb")
    return last.loc[last["interpretation"] == "passive participle", "posterior"].sum()


def _number_costs(start: str) -> tuple[float, float]:
    sentences = [f"{start} experienced {noun} would" for noun in ("diplomat", "diplomats")]
    words = predict(sentences, predictors="surprisal")
    singular, plural = words.groupby("item").tail(2).groupby("item")["surprisal"].sum()
    return singular, plural
