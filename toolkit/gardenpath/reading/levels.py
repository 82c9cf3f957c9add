"""What one value of a column belongs to: a reader, a trial, a region of a trial, or a word."""

import numpy as np
import pandas as pd

TRIAL = ("subject", "trial", "item", "condition")


def group_numbers(rows: pd.DataFrame, *keys: str | pd.Series) -> np.ndarray:
    """A blank is a level like any other, and a column that the table lacks divides nothing."""
    number = np.zeros(len(rows), int)
    for column in (rows.get(key) if isinstance(key, str) else key for key in keys):
        if column is not None:
            codes, levels = pd.factorize(column, use_na_sentinel=False)
            number = pd.factorize(number * len(levels) + codes)[0]
    return number


def trial_numbers(rows: pd.DataFrame) -> np.ndarray:
    """Where no column tells two readings of a sentence apart, a word's next row starts one."""
    trial = pd.Series(group_numbers(rows, *TRIAL))
    place = next((name for name in ("position", "region") if name in rows), None)
    if place is None:
        return trial.to_numpy()
    word = group_numbers(rows, trial, place)
    if word.max(initial=-1) + 1 == len(rows):
        return trial.to_numpy()
    return group_numbers(rows, trial, trial.groupby(word).cumcount())


def is_constant(values: pd.Series, groups: np.ndarray) -> bool:
    """Within every group, missing values apart."""
    codes = pd.factorize(values)[0]
    codes, groups = codes[codes >= 0], groups[codes >= 0]
    one = np.zeros(groups.max(initial=0) + 1, int)
    one[groups] = codes
    return bool((one[groups] == codes).all())


def coarser_units(rows: pd.DataFrame) -> dict[str, np.ndarray]:
    """Each unit that spans several rows, the widest first, with every row's number in it."""
    trial = trial_numbers(rows)
    units = {"trial": trial, "region": group_numbers(rows, pd.Series(trial), "region")}
    if "subject" in rows:
        units = {"reader": group_numbers(rows, "subject"), **units}
    return {name: number for name, number in units.items() if number.max() + 1 < len(rows)}
