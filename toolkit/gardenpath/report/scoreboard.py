"""The scoreboard, in words. study/scoreboard.py computes it."""

from dataclasses import dataclass

import pandas as pd

from gardenpath.report.content import Section, Table
from gardenpath.report.item_effects import PREDICTED, ItemEffects, effects_section, source_name

_REGRESSORS = {
    "surprisal": "surprisal, with lags",
    "bigram_surprisal": "bigram_surprisal, with lags",
    "lm_surprisal": "lm_surprisal, with lags",
}


@dataclass(frozen=True)
class Scores:
    by_item: ItemEffects  # each predicted without its own effect
    by_group: ItemEffects  # and without any of its group's
    gains: pd.DataFrame  # `held_out`'s rows, for each corpus and baseline
    contrasts: pd.DataFrame | None
    preferences: pd.DataFrame | None
    language_model: str | None


def scoreboard_sections(scores: Scores) -> list[Section]:
    sections = [_benchmark(scores), _text(scores.gains)]
    if scores.contrasts is not None:
        caption = "Harder minus easier, in ms over three words. Nothing was fitted to these items."
        names = {name: f"{source_name(name)} (ms)" for name in scores.contrasts.filter(like="_ms")}
        table = Table("contrasts", caption, scores.contrasts.rename(columns=names))
        sections.append(Section("Other contrasts", [table]))
    if scores.preferences is not None:
        caption = "The share of pairs in which the grammatical sentence is the less surprising."
        pairs, share = scores.preferences[["pairs", "surprisal"]].iloc[-1]
        finding = f"surprisal prefers the grammatical sentence in {share:.0%} of {pairs:.0f} pairs."
        table = Table("minimal-pairs", caption, scores.preferences)
        sections.append(Section("Minimal pairs", [table], [finding]))
    return sections


def _benchmark(scores: Scores) -> Section:
    section, unseen = effects_section(scores.by_item), scores.by_group
    errors = scores.by_item.accuracy["error"]
    listed = "; ".join(f"{source_name(str(name))}, {ms:.0f} ms" for name, ms in errors.items())
    section.findings[1:] = [section.findings[1], f"The error by item (RMS): {listed}."]
    within = scores.by_item.accuracy.filter(like="within").dropna(how="all")
    fitted = unseen.means.add_suffix(" (ms)").join(unseen.accuracy["error"].rename("error (RMS)"))
    for name, caption, table in (
        ("within", f"r over the items of each {unseen.group}.", within),
        (
            "left-out",
            f"Mean effects, each fitted without its {unseen.group}.",
            fitted.loc[within.index],
        ),
    ):
        frame = table.rename(index=source_name).rename_axis(index="source", columns=None)
        section.parts.insert(-1, Table(name, caption, frame.reset_index()))
    section.methods.append(
        "Ordinary costs were fitted to the first corpus. The cost of repairs was then fitted to "
        "the benchmark's effects, leaving out the item that was predicted."
    )
    if scores.language_model:
        section.methods.append(
            f"The language model is {scores.language_model}. Its function has the same costs of "
            "length, frequency and a sentence's edges. Its surprisal was refitted to the effects."
        )
    else:
        section.parts.append(
            "The language model is left out. It needs the extra [lm], and language_model = true."
        )
    return section


def _text(gains: pd.DataFrame) -> Section:
    table = gains.assign(gain=gains["gain"] * 1000, se=gains["se"] * 1000)
    gain = table.set_index(["corpus", "baseline", "model"])["gain"].sort_index()
    findings = []
    for corpus in gains["corpus"].unique():
        usual, strict = (
            " and ".join(
                f"{name} gains {gain[corpus, baseline, name]:.1f}"
                for name in (PREDICTED, "lm_surprisal")
                if (corpus, baseline, name) in gain
            )
            for baseline in ("usual", "strict")
        )
        findings.append(
            f"On {corpus}, {usual} nats per 1,000 words. With wrap-up and length squared in the "
            f"baseline, {strict}."
        )
    table["model"] = table["model"].replace(_REGRESSORS)
    return Section(
        "Ordinary text",
        [
            Table(
                "ordinary-text",
                "Held-out gain in log-likelihood, in nats per 1,000 words.",
                table[["corpus", "baseline", "model", "n", "gain", "se", "p"]],
            )
        ],
        findings,
        [
            "On ordinary text the response was each word's log mean time, from a sentence's third "
            "word on, with an intercept for each sentence and five folds of sentences. The usual "
            "baseline had position, and length and frequency with two lags. The strict one also "
            "had length squared and the sentence's end."
        ],
    )
