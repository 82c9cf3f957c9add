"""Train the role model on FrameNet, or on a table of PropBank-style annotation."""

import re
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import softmax

from gardenpath.semantics.norms import ROLE_NAMES, words
from gardenpath.semantics.roles import ESTIMATES, role_model
from gardenpath.semantics.words import noun_lemma, verb_lemma
from gardenpath.tables import Source, read_table
from gardenpath.training.framenet import framenet_arguments
from gardenpath.training.store import save_manifest, save_table

COLUMNS = ["verb", "sense", "function", "role", "noun"]
# Chosen by the likelihood of held-out FrameNet arguments.
CLUSTERS, SHARPNESS = 40, 2.0
HELD_OUT, FEWEST_HELD_OUT = 0.05, 100
TYPICAL = {
    "agent": ["subject", "by"],
    "patient": ["object", "passive subject"],
    "recipient": ["to"],
}
RECIPIENTS = ("Addressee", "Recipient")


def train_roles(folder: Path, annotations: Source | None = None) -> None:
    if annotations is None:
        table = framenet_arguments().query("is_verb").rename(columns={"head": "verb"})
    else:
        given = read_table(annotations, COLUMNS)
        table = pd.DataFrame({column: words(given, column) for column in COLUMNS})
    table = table.assign(verb=table["verb"].map(verb_lemma), noun=table["noun"].map(noun_lemma))
    counts = table.groupby(COLUMNS).size().rename("count").reset_index()
    counts["general"] = _general_roles(counts)
    synsets = _synsets(set(counts["noun"]))
    weights = _interpolation_weights(counts, synsets)
    save_table(counts, folder / "counts.tsv.gz")
    save_table(synsets, folder / "synsets.tsv.gz")
    save_table(_clusters(counts), folder / "clusters.tsv.gz", digits=2)
    save_manifest(
        folder, "roles", arguments=len(table), verbs=counts["verb"].nunique(), weights=weights
    )


def _general_roles(counts: pd.DataFrame) -> list[str]:
    """A sense's agent is the role that it most often gives its subject, and so on.

    A role can have two names: whoever is told is both patient and recipient.
    """
    names: dict[tuple, list[str]] = defaultdict(list)
    for sense, rows in counts.groupby(["verb", "sense"]):
        numbered = {r for r in rows["role"] if re.fullmatch("arg[012]", r.lower())}
        found = [(r, ROLE_NAMES[r.lower()]) for r in numbered] or _typical_roles(rows)
        for role, general in found:
            names[(*sense, role)].append(general)
    keys = zip(counts["verb"], counts["sense"], counts["role"], strict=True)
    return [" ".join(names[key]) for key in keys]


def _typical_roles(rows: pd.DataFrame) -> list[tuple[str, str]]:
    found: list[tuple[str, str]] = []
    for general, functions in TYPICAL.items():
        free = rows["function"].isin(functions) & ~rows["role"].isin(dict(found))
        if general == "recipient" and rows["role"].isin(RECIPIENTS).any():
            free = rows["role"].isin(RECIPIENTS)
        if free.any():
            found.append((rows[free].groupby("role")["count"].sum().idxmax(), general))
    return found


def _interpolation_weights(counts: pd.DataFrame, synsets: pd.DataFrame) -> list[float]:
    """Those that best predict held-out arguments, by EM. Equal ones for a small corpus."""
    held = np.random.default_rng(0).binomial(counts["count"], HELD_OUT)
    rest = counts.assign(count=counts["count"] - held).query("count > 0")
    slot = ["verb", "sense", "function", "role"]
    tested = counts.assign(count=held).query("count > 0").merge(rest[slot].drop_duplicates())
    weights = np.full(len(ESTIMATES), 1 / len(ESTIMATES))
    if len(tested) >= FEWEST_HELD_OUT:
        model = role_model(rest, synsets, _clusters(rest))
        rows = tested[COLUMNS].itertuples(index=False)
        estimates = np.array([model.estimates((verb, sense), *row) for verb, sense, *row in rows])
        for _ in range(200):
            shares = estimates * weights / (estimates @ weights)[:, None]
            weights = np.average(shares, axis=0, weights=tested["count"])
    return weights.clip(0.001).round(3).tolist()


def _synsets(seen: set[str]) -> pd.DataFrame:
    """Each noun that shares a WordNet synset with one seen in training."""
    from nltk.corpus import wordnet

    rows = []
    for number, synset in enumerate(wordnet.all_synsets("n")):
        members = {name for name in synset.lemma_names() if name.isalpha() and name.islower()}
        if members & seen:
            rows += [(noun, str(number)) for noun in sorted(members)]
    table = pd.DataFrame(rows, columns=["noun", "synsets"])
    return table.groupby("noun")["synsets"].agg(" ".join).reset_index()


def _clusters(counts: pd.DataFrame) -> pd.DataFrame:
    """Soft clusters of senses by their frames, roles, fillers and linkings.

    Information distortion, annealed: P(cluster | sense) ∝ exp(−sharpness · KL(sense ‖ cluster)).
    """
    sense, senses = pd.MultiIndex.from_frame(counts[["verb", "sense"]]).factorize()
    kinds = [
        "frame " + counts["sense"],
        "role " + counts["role"],
        "noun " + counts["noun"],
        "linking " + counts["role"] + " " + counts["function"],
    ]
    cells = (np.tile(sense, len(kinds)), pd.factorize(pd.concat(kinds))[0])
    joint = sparse.csr_array((np.tile(counts["count"] / counts["count"].sum(), len(kinds)), cells))
    profiles = sparse.diags_array(1 / joint.sum(axis=1)) @ joint
    size = min(CLUSTERS, len(senses))
    floor = 1e-4 * joint.sum(axis=0)[:, None] / size
    membership = np.random.default_rng(0).dirichlet(np.full(size, 0.1), len(senses))
    for sharpness in np.geomspace(1, SHARPNESS, 25):
        centres = joint.T @ membership + floor
        membership = softmax(sharpness * (profiles @ np.log(centres / centres.sum(axis=0))), axis=1)
    return pd.DataFrame(membership.round(3), senses).rename_axis(["verb", "sense"]).reset_index()
