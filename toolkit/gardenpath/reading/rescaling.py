"""`predicted_ms` in the milliseconds of another task, by a fit that never saw the item.

The mean time of each word or region is regressed on its prediction. The level may differ at the
end of a sentence and with a region's number of words, so that neither passes for a slope.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from gardenpath.reading.cleaning import Measure
from gardenpath.reading.levels import group_numbers
from gardenpath.tables import label_key, mapped

FEWEST_FILLERS = 8
FEWEST_ITEMS = 4
PREDICTED, IMMEDIATE = "predicted_ms", "immediate_ms"  # with spillover, and without
LEVELS = ("ends_sentence", "n_words")


@dataclass(frozen=True)
class Rescaling:
    """The fit to all the items that it rests on."""

    measure: str
    source: str
    on_fillers: bool
    items: int
    slope: float  # ms of the task for one that is predicted
    lower: float
    upper: float
    mean_predicted: float
    mean_observed: float
    scaled: int  # items whose own fit rose reliably
    shifted: int  # and the others, which keep a slope of 1


def rescaled_column(measure: str) -> str:
    return "rescaled_ms" if measure == "rt" else f"rescaled_{measure}"


def rescale(
    rows: pd.DataFrame,
    measure: Measure,
    fillers: pd.DataFrame | None = None,
    source: str = PREDICTED,
) -> tuple[np.ndarray, Rescaling] | None:
    """Each row's prediction, from the `fillers` or else the other items. None if too few are left.

    A flat or falling fit would erase or reverse the model's effects, so unless the slope is
    reliably above 0 it is 1, and only the level moves.
    """
    pool = None if fillers is None else _usable(fillers, measure)
    if pool is not None:  # a filler with no region marks is one long region
        pool = pool[pool.groupby("item", observed=True)["position"].transform("nunique") > 1]
    on_fillers = pool is not None and pool["item"].nunique() >= FEWEST_FILLERS
    if pool is None or not on_fillers:
        pool = _usable(rows, measure)
    number, items = pd.factorize(mapped(pool["item"], label_key))
    if len(items) < FEWEST_ITEMS or not measure.bounds:
        return None
    columns = [*(name for name in LEVELS if name in rows), source]
    centre = pool[[*columns, measure.name]].astype(float).mean()
    products = _cross_products(pool, pool[centre.index].astype(float) - centre, number)
    slope, margin, weights = _fits_without_each(products)
    fit = pd.Index(items).get_indexer(pd.Index(mapped(rows["item"], label_key)))  # −1 is the whole
    given = (rows[columns].astype(float) - centre[columns]).to_numpy()
    times = centre[measure.name] + weights[fit, 0] + (given * weights[fit, 1:]).sum(axis=1)
    known = np.isfinite(times)
    rising = pd.Series((slope > margin)[fit[known]]).groupby(group_numbers(rows[known], "item"))
    scaled = int(rising.first().sum())
    return np.maximum(times, measure.bounds[0]), Rescaling(
        measure.name,
        source,
        on_fillers,
        len(items),
        *(slope[-1], slope[-1] - margin[-1], slope[-1] + margin[-1]),
        *(centre[source], centre[measure.name]),
        *(scaled, rising.ngroups - scaled),
    )


def _usable(rows: pd.DataFrame, measure: Measure) -> pd.DataFrame:
    kept = (rows[measure.excluded] == "") & rows[PREDICTED].notna()
    return rows[kept & (rows.get("no_analysis", 0) != 1)]


def _cross_products(pool: pd.DataFrame, values: pd.DataFrame, item: np.ndarray) -> np.ndarray:
    """[item, column, column] of a constant and the words' mean `values`, by their readers."""
    word = group_numbers(pool, "item", "condition", "position")
    means = np.insert(values.groupby(word).mean().to_numpy(), 0, 1, axis=1)
    products = np.zeros((item.max() + 1, means.shape[1], means.shape[1]))
    owner = item[np.unique(word, return_index=True)[1]]
    np.add.at(products, owner, np.einsum("w,wi,wj->wij", np.bincount(word), means, means))
    return products


def _fits_without_each(products: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The slope, its 95% margin with items as clusters, and the weights to predict with. The last
    of each leaves out no item. The columns end with the prediction and the time."""
    own = np.concatenate([products, np.zeros_like(products[:1])])
    rest = products.sum(axis=0) - own
    levels = np.linalg.pinv(rest[:, :-2, :-2], rtol=1e-10, hermitian=True) @ rest[:, :-2, -2:]
    # The sums of columns that are the prediction and the time, less what the levels explain.
    beyond = np.concatenate([-levels, np.broadcast_to(np.eye(2), (len(own), 2, 2))], axis=1)
    spread, shared = (beyond.mT @ rest @ beyond)[:, 0].T
    spread = np.where(spread > 1e-9 * rest[:, 0, 0], spread, np.nan)
    slope = shared / spread
    residual = beyond[:, :, 1] - slope[:, None] * beyond[:, :, 0]
    # An item's score is linear in its cross-products, so their squares sum in one pass.
    score = np.einsum("fi,fj->fij", beyond[:, :, 0], residual).reshape(len(own), -1)
    flat = own.reshape(len(own), -1)
    squares = ((score @ (flat.T @ flat)) * score).sum(axis=1) - (score * flat).sum(axis=1) ** 2
    items = len(products) - (np.arange(len(own)) < len(products))
    error = np.sqrt(squares.clip(min=0) * items / (items - 1)) / spread
    margin = stats.t.isf(0.025, items - 1) * error
    used = np.where(slope > margin, slope, 1)[:, None]
    return slope, margin, np.hstack([levels[:, :, 1] - used * levels[:, :, 0], used])
