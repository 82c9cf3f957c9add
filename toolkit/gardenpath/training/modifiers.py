"""Train the tables of `semantics.modifiers`. Word vectors carry them to pairs never seen."""

from pathlib import Path

import numpy as np
import pandas as pd
import torch

from gardenpath.semantics.modifiers import STEP, Rows, rows_of
from gardenpath.training.associations import associations
from gardenpath.training.cloze import completions
from gardenpath.training.framenet import framenet_arguments
from gardenpath.training.phrases import choose_rows, numbered, parsed_phrases
from gardenpath.training.store import save_arrays, save_manifest, word_list
from gardenpath.training.word_features import network, optimiser_for, word_features

CLOZE_SHARE = 0.4  # of the draws; the rest are from parsed text and FrameNet
# How many sightings of a preposition a head's vector is worth.
PRIOR_SIGHTINGS = 2.0
IN_GRAMMAR = ("of", "by")
FRAME_ELEMENTS = {"instrument": ("Instrument",), "location": ("Place", "Location")}


def _expected_rates(features: np.ndarray, counts: np.ndarray, uses: np.ndarray) -> np.ndarray:
    """P(each preposition | head) from the head's features alone, by Poisson regression."""
    average = (counts.sum(axis=0) + 1) / uses.sum()
    model, steps = network(counts.shape[1], dropout=0.35), 400
    inputs, offset = torch.tensor(features), torch.tensor(np.log(average))
    rates = torch.tensor(counts / uses.clip(1e-9)[:, None])
    optimiser, schedule = optimiser_for(list(model.parameters()), steps)
    for _ in range(steps):
        at = torch.multinomial(torch.tensor(uses.clip(max=300)), 512, replacement=True)
        predicted = model(inputs[at]) + offset
        optimiser.zero_grad()
        ((predicted.exp() - rates[at] * predicted) / offset.exp().sqrt()).mean().backward()
        optimiser.step()
        schedule.step()
    return (model.eval()(inputs) + offset).exp().detach().numpy()


def preferences(
    rows: Rows, features: np.ndarray, phrases: pd.DataFrame, uses: np.ndarray
) -> np.ndarray:
    counts = np.zeros((len(uses), len(rows.prepositions)))
    np.add.at(counts, (phrases["head"], phrases["preposition"]), phrases["use"])
    others = ~np.isin(list(rows.prepositions), IN_GRAMMAR)
    lexical, shares = [], []
    for kind in (slice(rows.first_verb), slice(rows.first_verb, None)):
        expected = _expected_rates(features[kind], counts[kind], uses[kind])
        rate = (counts[kind] + PRIOR_SIGHTINGS) / (uses[kind, None] + PRIOR_SIGHTINGS / expected)
        totals = counts[kind].sum(axis=0) + 1
        lexical.append(np.log(rate / (totals / uses[kind].sum())))
        shares.append(totals / totals[others].sum())
    table = np.vstack([lexical[0], lexical[1] + others * np.log(shares[1] / shares[0])])
    return np.round(table / STEP).clip(-127, 127).astype(np.int8)


def role_fillers(
    rows: Rows, features: np.ndarray, annotated: pd.DataFrame
) -> dict[str, np.ndarray]:
    """In percent, that a noun is a filler of the role rather than of any other, at even odds."""
    from sklearn.linear_model import LogisticRegression

    tables = {}
    for role, elements in FRAME_ELEMENTS.items():
        seen = annotated.groupby(["noun", annotated["role"].isin(elements)]).size()
        noun, fills = (seen.index.get_level_values(level).to_numpy() for level in (0, 1))
        weight = np.sqrt(seen.to_numpy())
        weight /= np.bincount(fills, weight)[fills.astype(int)] / 1000
        model = LogisticRegression(C=0.02, max_iter=300).fit(features[noun], fills, weight)
        percent = 100 * model.predict_proba(features[: rows.first_verb])[:, 1]
        tables[role] = percent.round().astype(np.uint8)
    return tables


def cloze_phrases(text: pd.DataFrame, rows: Rows, uses: np.ndarray, cache: Path) -> pd.DataFrame:
    """Of the words that could fill the gap, only those that are mostly nouns."""
    word, nouns = text["word"], list(rows.vocabulary.nouns)
    as_noun = word[text["tag"] == "NN"].value_counts().reindex(nouns, fill_value=0)
    mostly = as_noun + 1 > 0.3 * word.value_counts().reindex(nouns, fill_value=0)
    return numbered(completions(cache, np.flatnonzero(mostly), uses), rows).assign(weight=1.0)


def train_modifiers(text: pd.DataFrame, cache: Path, folder: Path) -> None:
    torch.manual_seed(0)
    rows = choose_rows(text)
    features, (parsed, uses) = word_features(rows), parsed_phrases(text, rows)
    annotated = framenet_arguments().rename(columns={"function": "preposition"})
    annotated = annotated.assign(noun=rows_of(annotated["noun"], rows.noun), weight=1.0)
    annotated = annotated[annotated["noun"] >= 0]
    seen = pd.concat([parsed[parsed["noun"] >= 0], numbered(annotated, rows)])
    sources = [(seen, 1 - CLOZE_SHARE), (cloze_phrases(text, rows, uses, cache), CLOZE_SHARE)]
    save_arrays(
        folder,
        extras=word_list(rows.extras),
        prepositions=word_list(rows.prepositions),
        preferences=preferences(rows, features, parsed, uses),
        **associations(rows, features, sources),
        **role_fillers(rows, features, annotated),
    )
    save_manifest(folder, "modifiers", phrases=len(seen), prepositions=len(rows.prepositions))
