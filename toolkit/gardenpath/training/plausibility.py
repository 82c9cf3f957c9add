"""The default plausibility model: kernel ridge regression on ratings, folded into small tables."""

from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import spearmanr

from gardenpath.semantics.norms import ROLES
from gardenpath.semantics.words import Vocabulary
from gardenpath.tables import read_table
from gardenpath.training.fit_features import Evidence
from gardenpath.training.store import save_arrays, save_manifest, word_list

TARGETS = ("mcrae", "pado")
# Recipients are seldom rated. Like agents they are mostly animate, so they borrow from both roles.
MIXES = np.array([[1, 0], [0, 1], [0.75, 0.25]])
# The penalty, the weight of the embedding kernel, and how much noisier SP-10K is taken to be.
SETTINGS = list(product((0.3, 1.0), (0.3, 1.0), (2.0, 8.0)))
FOLDS, RANK, MIDPOINT = 10, 200, 4.0


def read_ratings(folder: Path) -> pd.DataFrame:
    columns = ["verb", "noun", "role", "rating"]
    sets = {name: read_table(folder / f"{name}.csv", columns) for name in (*TARGETS, "sp-10k")}
    sets["sp-10k"]["rating"] = 1 + 0.6 * sets["sp-10k"]["rating"]
    return pd.concat(sets, names=["set", None]).reset_index("set").reset_index(drop=True)


class Regression:
    def __init__(self, evidence: Evidence, ratings: pd.DataFrame) -> None:
        self.evidence, self.ratings = evidence, ratings
        vocabulary = Vocabulary.of(list(evidence.verbs), list(evidence.nouns))
        # The tables' last rows, for words beyond every back-off, are not there yet.
        self.verb = np.array([vocabulary.verb(v)[0] % len(evidence.verbs) for v in ratings["verb"]])
        self.noun = np.array([vocabulary.noun(n)[0] % len(evidence.nouns) for n in ratings["noun"]])
        self.role = ratings["role"].map(ROLES.index).to_numpy()
        self.target = ratings["set"].isin(TARGETS).to_numpy()
        self.y = ratings["rating"].to_numpy() - MIDPOINT
        values = evidence.values(self.verb, self.noun)
        self.mean, self.spread = values.mean(axis=0), values.std(axis=0) * np.sqrt(values.shape[1])
        self.x = (values - self.mean) / self.spread

    def precision(self, setting: tuple[float, float, float]) -> np.ndarray:
        penalty, weight, noise = setting
        verbs, nouns = self.evidence.verb_meaning[self.verb], self.evidence.noun_meaning[self.noun]
        alike = weight * ((1 + verbs @ verbs.T) * (0.5 + nouns @ nouns.T))
        kernel = (MIXES @ MIXES.T)[np.ix_(self.role, self.role)] * (self.x @ self.x.T + alike)
        kernel += (self.role[:, None] == self.role) * (1 + np.outer(~self.target, ~self.target))
        return np.linalg.inv(kernel + np.diag(penalty * np.where(self.target, 1, noise)))

    def cross_validate(self) -> tuple[tuple[float, float, float], dict[str, float]]:
        """The best setting, and ρ on held-out verbs with the setting chosen inside each fold."""
        rows = np.isin(self.verb, self.verb[self.target])
        verb, y, sets = self.verb[rows], self.y[rows], self.ratings["set"].to_numpy()[rows]
        fits = [(p[np.ix_(rows, rows)], (p @ self.y)[rows]) for p in map(self.precision, SETTINGS)]
        fold = np.unique(verb, return_inverse=True)[1] % FOLDS

        def correlations(predicted: np.ndarray, where: np.ndarray) -> dict[str, float]:
            chosen = {name: where & (sets == name) for name in TARGETS}
            return {name: float(spearmanr(predicted[at], y[at])[0]) for name, at in chosen.items()}

        def best(outer: np.ndarray) -> int:
            scores = []
            for fit in fits:
                inner = y.copy()
                for held in (fold == k for k in np.unique(fold[~outer])):
                    inner[held] -= _held_out_errors(*fit, held | outer)[held[held | outer]]
                scores.append(sum(correlations(inner, ~outer).values()))
            return int(np.argmax(scores))

        predicted = y.copy()
        for outer in (fold == k for k in range(FOLDS)):
            predicted[outer] -= _held_out_errors(*fits[best(outer)], outer)
        return SETTINGS[best(fold < 0)], correlations(predicted, fold >= 0)

    def tables(self, setting: tuple[float, float, float]) -> dict[str, np.ndarray]:
        """The function as verbs' vectors by role, nouns' vectors, and bonuses for seen pairs."""
        evidence, alpha = self.evidence, self.precision(setting) @ self.y
        verbs, nouns = evidence.verb_meaning, evidence.noun_meaning
        vectors, bonuses = [], []
        for role, mix in enumerate(MIXES):
            a = alpha * (MIXES[self.role] @ mix)
            weights = a @ self.x / self.spread
            sides = {
                name: np.zeros((len(verbs), basis.shape[1]))
                for name, basis in evidence.bases.items()
            }
            for weight, (rows, basis) in zip(weights, evidence.features, strict=False):
                sides[basis] += weight * rows
            similar = setting[1] * (1 + verbs @ verbs[self.verb].T) * a
            sides["meaning"] += similar @ nouns[self.noun]
            sides["one"] += 0.5 * similar.sum(axis=1, keepdims=True)
            sides["one"] += MIDPOINT + alpha[self.role == role].sum() - weights @ self.mean
            vectors.append(np.hstack(list(sides.values())))
            bonuses.append(
                (weights[-2] * evidence.counts[0] + weights[-1] * evidence.counts[1]).tocoo()
            )
        keys = np.concatenate(
            [
                (b.row.astype(np.int64) * 3 + r) * (len(nouns) + 1) + b.col
                for r, b in enumerate(bonuses)
            ]
        )
        order = np.argsort(keys)
        return {
            **_compressed(np.stack(vectors, axis=1), np.hstack(list(evidence.bases.values()))),
            "pair_steps": np.diff(keys[order], prepend=0).astype(np.uint32),
            "pair_bonus": np.concatenate([b.data for b in bonuses])[order].astype(np.float16),
        }


def _held_out_errors(precision: np.ndarray, alpha: np.ndarray, held: np.ndarray) -> np.ndarray:
    """What a refit without these rows would miss them by, in closed form."""
    return np.linalg.solve(precision[np.ix_(held, held)], alpha[held])


def _compressed(verbs: np.ndarray, nouns: np.ndarray) -> dict[str, np.ndarray]:
    """The best low-rank factors in bytes, each table ending with its average word."""
    verbs, nouns = (
        np.concatenate([x, x[:2000].mean(axis=0, keepdims=True)]) for x in (verbs, nouns)
    )
    verb_mean, noun_mean = verbs.mean(axis=0), nouns.mean(axis=0)
    q, r = np.linalg.qr(nouns - noun_mean)
    u, s, vt = np.linalg.svd(
        (verbs - verb_mean).reshape(-1, nouns.shape[1]) @ r.T, full_matrices=False
    )
    tables = {
        "verb_bias": (verbs @ noun_mean).astype(np.float32),
        "noun_bias": ((nouns - noun_mean) @ verb_mean.T).astype(np.float32),
    }
    for name, factor in (("verb", u[:, :RANK]), ("noun", q @ vt[:RANK].T)):
        factor = factor * np.sqrt(s[:RANK])
        scale = np.abs(factor).max(axis=1, keepdims=True) / 127
        tables |= {
            f"{name}_vectors": np.round(factor / scale).astype(np.int8),
            f"{name}_scale": scale.ravel().astype(np.float32),
        }
    return tables


def train_plausibility(evidence: Evidence, ratings: pd.DataFrame, folder: Path) -> dict[str, float]:
    from nltk.corpus import names

    regression = Regression(evidence, ratings)
    setting, scores = regression.cross_validate()
    lists = {"verbs": evidence.verbs, "nouns": evidence.nouns, "names": sorted(set(names.words()))}
    arrays = {key: word_list(words) for key, words in lists.items()}
    save_arrays(folder, **arrays, **regression.tables(setting))
    rounded = {name: round(rho, 3) for name, rho in scores.items()}
    save_manifest(folder, "plausibility", setting=setting, cross_validated_spearman=rounded)
    return scores
