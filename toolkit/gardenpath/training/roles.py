"""Train the role model on FrameNet, or on a table of PropBank-style annotation."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from gardenpath.semantics.norms import ROLE_NAMES, words
from gardenpath.semantics.words import noun_lemma, verb_lemma
from gardenpath.tables import Source, read_table
from gardenpath.training.framenet import framenet_arguments
from gardenpath.training.store import save_manifest, save_table

COLUMNS = ["verb", "sense", "function", "role", "noun"]
CLUSTERS = 30


def train_roles(folder: Path, annotations: Source | None = None) -> None:
    if annotations is None:
        table = framenet_arguments().query("is_verb").rename(columns={"head": "verb"})
    else:
        given = read_table(annotations, COLUMNS)
        table = pd.DataFrame({column: words(given, column) for column in COLUMNS})
    table = table.assign(verb=table["verb"].map(verb_lemma), noun=table["noun"].map(noun_lemma))
    counts = table.groupby(COLUMNS).size().rename("count").reset_index()
    counts["general"] = _general_roles(counts)
    save_table(counts, folder / "counts.tsv.gz")
    save_table(_synsets(set(counts["noun"])), folder / "synsets.tsv.gz")
    save_table(_clusters(counts), folder / "clusters.tsv.gz", digits=2)
    save_manifest(folder, "roles", arguments=len(table), verbs=counts["verb"].nunique())


def _general_roles(counts: pd.DataFrame) -> list[str]:
    """A sense's agent is the role that it most often gives its subject, and so on."""
    names: dict[tuple, str] = {}
    typical = {
        "agent": ["subject", "by"],
        "recipient": ["to"],
        "patient": ["object", "passive subject"],
    }
    for sense, rows in counts.groupby(["verb", "sense"]):
        taken = {
            r: ROLE_NAMES[r.lower()] for r in rows["role"] if re.fullmatch("arg[012]", r.lower())
        }
        for general in ("agent", "patient", "recipient") * (not taken):
            free = rows[rows["function"].isin(typical[general]) & ~rows["role"].isin(taken)]
            if len(free):
                taken[free.groupby("role")["count"].sum().idxmax()] = general
        names |= {(*sense, role): general for role, general in taken.items()}
    return [
        names.get(key, "")
        for key in zip(counts["verb"], counts["sense"], counts["role"], strict=True)
    ]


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
    """Soft clusters of senses by their frames, roles and fillers: a latent-class model by EM."""
    sense, senses = pd.MultiIndex.from_frame(counts[["verb", "sense"]]).factorize()
    features = pd.concat(
        [counts["sense"], "role " + counts["role"], counts["general"] + " " + counts["noun"]]
    )
    seen = sparse.coo_array(
        (np.tile(counts["count"], 3), (np.tile(sense, 3), pd.factorize(features)[0]))
    )
    seen.sum_duplicates()
    rng = np.random.default_rng(0)
    k = min(CLUSTERS, len(senses))
    membership, emission = rng.random((seen.shape[0], k)), rng.random((seen.shape[1], k))
    for _ in range(100):
        expected = np.einsum("ij,ij->i", membership[seen.row], emission[seen.col])
        ratio = sparse.csr_array((seen.data / expected, (seen.row, seen.col)))
        membership, emission = membership * (ratio @ emission), emission * (ratio.T @ membership)
        membership /= membership.sum(axis=1, keepdims=True)
        emission /= emission.sum(axis=0)
    return pd.DataFrame(membership.round(3), senses).rename_axis(["verb", "sense"]).reset_index()
