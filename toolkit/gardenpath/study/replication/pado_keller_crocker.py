"""Padó, Keller & Crocker (2006) against our values."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import spearmanr

from gardenpath.files import NORMS, read_manifest
from gardenpath.pipeline import predict
from gardenpath.predictors.explain import explain
from gardenpath.report.replication.pado_keller_crocker import Agreement, Ratings, Replicated
from gardenpath.semantics.plausibility import plausibility
from gardenpath.semantics.roles import SMOOTHING, load_roles
from gardenpath.semantics.words import noun_lemma, verb_lemma
from gardenpath.study.replication.comparison import beside
from gardenpath.study.spec import Replication, Study

SAMPLE = 56
ABLATION = {
    "no smoothing": (),
    "Good-Turing": SMOOTHING[:1],
    "Good-Turing, noun classes": SMOOTHING[:2],
    "Good-Turing, verb clusters": SMOOTHING[::2],
    "noun classes, verb clusters": SMOOTHING[1:],
    "all three": SMOOTHING,
}


def replicate(study: Study, spec: Replication) -> Replicated:
    printed, grammar = spec.printed, study.find(spec.files["grammar"])
    words = predict([printed["figure_1"]["sentence"]], predictors="surprisal", grammar=grammar)
    return Replicated(
        beside({"P(T)": [2 ** -words["surprisal"].sum()]}, printed["figure_1"], ["sentence"]),
        pd.concat([_preferences(case, printed["names"]) for case in printed["preferences"]]),
        _ratings(study, spec),
    )


def _preferences(case: dict[str, Any], names: dict[str, str]) -> pd.DataFrame:
    """`names` gives the paper's name for the interpretations whose labels hold a phrase."""
    explained, rows = explain(case["sentence"], weights={"valence": float(case["figure"] != 2)}), []

    def name(label: str) -> str:
        return next(
            (
                ours
                for phrase, ours in names.items()
                if phrase in label and ours in case["readings"]
            ),
            label,
        )

    for word, theirs in case["steps"].items():
        here = explained[(explained["word"] == word) & explained["focus"]]
        syntax = name(here.loc[here["syntax"].idxmax(), "interpretation"])
        ours = [
            syntax,
            "yes" if here["flip" if case["figure"] == 2 else "conflict"].any() else "no",
        ]
        if case["figure"] != 2:
            open_choice = here["valence"].round(9).nunique() > 1
            ours.insert(
                1,
                name(here.loc[here["fits_best"], "interpretation"].iloc[0]) if open_choice else "–",
            )
        rows.append(
            (
                case["figure"],
                case["sentence"],
                word,
                theirs,
                " ".join(ours),
                theirs == " ".join(ours),
            )
        )
    return pd.DataFrame(rows, columns=["figure", "sentence", "word", "printed", "ours", "same"])


def _ratings(study: Study, spec: Replication) -> Ratings:
    table_1 = pd.DataFrame(spec.printed["table_1"], columns=["verb", "noun", "role", "printed"])
    table_1["default model"] = 7 * plausibility(table_1)["plausibility"]
    table_1["difference"] = table_1["default model"] - table_1["printed"]
    table_1["log10 P, paper's model"] = np.log10(plausibility(table_1, model="pkc")["plausibility"])
    validated = read_manifest(NORMS / "plausibility", "plausibility")["cross_validated_spearman"]
    rows, ours, subsets = [], {}, []
    for name in validated:
        for label, steps in ABLATION.items():
            scored = plausibility(study.find(spec.files[name]), model="pkc", smoothing=steps)
            ours[name] = [
                scored["plausibility"].notna().mean(),
                scored["plausibility"].corr(scored["rating"], method="spearman"),
            ]
            rows.append((name, label, len(scored), *ours[name]))
        rows.append((name, "default model, on unseen verbs", len(scored), 1.0, validated[name]))
        subsets += [(name, *row) for row in _subsets(scored, spec.printed["table_2"][name][0])]
    return Ratings(
        table_1,
        beside(ours, spec.printed["table_2"], ["coverage", "ρ"]),
        pd.DataFrame(rows, columns=["ratings", "model", "n", "coverage", "ρ"]),
        pd.DataFrame(subsets, columns=["ratings", "subset", "n", "ρ", "low", "high"]),
        SAMPLE,
        {name: Agreement(share, rho, validated[name]) for name, (share, rho) in ours.items()},
    )


def _subsets(scored: pd.DataFrame, coverage: float) -> list[tuple[Any, ...]]:
    """How ρ depends on what FrameNet holds, and how far it varies in a set as small as theirs."""
    counts, covered = load_roles().counts, scored.dropna(subset="plausibility")
    verb, noun = covered["verb"].map(verb_lemma), covered["noun"].map(noun_lemma)
    seen = pd.MultiIndex.from_arrays([verb, noun]).isin(counts.set_index(["verb", "noun"]).index)
    examples = verb.map(counts.groupby("verb")["count"].sum())
    subsets = {
        "all": covered,
        "the best attested verbs, to the printed coverage": covered[
            examples.rank(ascending=False, method="min") <= coverage * len(scored)
        ],
        "pairs seen in training": covered[seen],
        "unseen pairs": covered[~seen],
        "all, without the verb's frequency": covered.assign(
            plausibility=covered["plausibility"] / examples
        ),
    }
    rng, rows = np.random.default_rng(0), []
    for label, part in subsets.items():
        values = part[["plausibility", "rating"]].to_numpy()
        samples = [spearmanr(rng.choice(values, SAMPLE))[0] for _ in range(400)]
        rows.append((label, len(part), spearmanr(values)[0], *np.quantile(samples, [0.025, 0.975])))
    return rows
