"""Simulated designs, drawn at random, each with the R code that types its columns alike."""

import json
from dataclasses import dataclass

import numpy as np
import pandas as pd

NAMES = [("a", "b", "x"), ("my cond", "b.2", "word length"), ("t", "p", "df"), ("F1", "c", "x_1")]
LABELS = [
    ["high", "Low", "mid", "zero"],
    ["none", "null", "some", "T"],
    ["01", "02", "10", "100"],
    ["a b", "it's", 'say "x"', "x:y"],
]
KINDS = ["text", "categorical", "ordered", "numbered", "logical", "binary", "half"]
CODINGS = {
    "sum": "contr.sum({k})",
    "helmert": "contr.helmert({k})",
    "poly": "contr.poly({k})",
    "half": "contr.treatment(levels({column})) - 1 / {k}",
}
FIXED = [
    "{a} * {b}",
    "{a} * {b} + {x}",
    "{a} * {x} + {b}",
    "{a} * {b} * {x}",
    "{a} / {b} + {x}",
    "{a} + {b} + {x} + I({x}^2)",
    "{a} * scale({x}) + {b}",
    "{a} + {b} * poly({x}, 2)",
    "{a} * I({x} > {cut}) + {b}",
    "{a} * factor(block) + log({x})",
    "{a} / inner + {b}",
    "0 + {a} + {a}:{x}",
    "{a}",
]
RANDOM = ["(1 | subject)", "(1 | subject) + (1 | item)", "(z | subject)", "(z || subject)"]


@dataclass
class Drawn:
    table: pd.DataFrame
    formula: str
    contrasts: dict
    factor: str
    by: str | None
    ml: bool
    in_r: list[str]
    unit: float


def _factor(rng, name, kind, codes, count):
    """The column, its contrast or None, and the lines that make it so in R."""
    column = f"d[[{json.dumps(name)}]]"
    if kind == "logical":
        return pd.Series(codes == 1, dtype="boolean"), None, [f"{column} <- {column} == 'True'"]
    if kind in ("binary", "half"):
        values = pd.Series(codes - (0.5 if kind == "half" else 0.0))
        return values, None, [f"{column} <- as.numeric({column})"]
    levels = [30, 4, 1, 200] if kind == "numbered" else LABELS[rng.integers(len(LABELS))]
    levels = levels[:count] if kind == "text" else rng.permutation(levels[:count]).tolist()
    values = pd.Series(np.array(levels)[codes])
    if kind != "text":
        unused = [999 if kind == "numbered" else "unused"]
        values = values.astype(pd.CategoricalDtype([*unused, *levels], kind == "ordered"))
    written = ", ".join(json.dumps(str(level)) for level in levels)
    lines = [f"{column} <- factor({column}, c({written}), ordered = {int(kind == 'ordered')} == 1)"]
    contrast = rng.choice([None, None, "own", *CODINGS])
    if contrast == "own":
        weights = rng.normal(size=(count, count - 1)).round(2)
        lines.append(f"contrasts({column}) <- matrix(c{(*weights.T.ravel().tolist(),)}, {count})")
        return values, pd.DataFrame(weights, levels).iloc[::-1], lines
    if contrast:
        lines.append(f"contrasts({column}) <- {CODINGS[contrast].format(k=count, column=column)}")
    return values, contrast, lines


def draw(seed, plain=False):
    """`plain` gives the same design with column names that emmeans can read."""
    rng = np.random.default_rng(seed)
    subjects, items = rng.integers(12, 18), rng.integers(12, 18)
    subject, item = np.divmod(np.arange(subjects * items), items)
    rows, names = len(item), NAMES[rng.integers(len(NAMES))]
    a, b, x = NAMES[0] if plain else names
    table = pd.DataFrame({"subject": [f"s{s}" for s in subject], "item": item})
    in_r, contrasts, codes = [], {}, {}
    for name in (a, b):
        kind = KINDS[rng.integers(len(KINDS))]
        count = 2 if kind in ("logical", "binary", "half") else rng.integers(2, 4 + (name == a))
        shares = rng.dirichlet(np.full(count, 12))
        between = name == b and rng.random() < 0.3
        codes[name] = subject % count if between else rng.choice(count, rows, p=shares)
        table[name], contrasts[name], lines = _factor(rng, name, kind, codes[name], count)
        in_r += lines
    standard, unit = rng.uniform(1, 5, rows), 10.0 ** rng.choice([-6, -3, 0, 0, 3, 7])
    table[x], table["z"], table["block"] = standard * unit, rng.normal(size=rows), item % 3 * 5
    table["inner"] = [f"in{c}{rng.integers(2 + (c == 0))}" for c in codes[a]]
    mean = 0.3 * codes[a] - 0.2 * codes[b] + 0.1 * standard + rng.normal(size=subjects)[subject]
    mean += (
        0.7 * rng.normal(size=items)[item] + 0.7 * rng.normal(size=subjects)[subject] * table["z"]
    )
    table["y"] = (mean + rng.normal(size=rows)) * 10.0 ** rng.choice([-3, 0, 0, 4])
    fixed = FIXED[seed % len(FIXED)]
    for name in ("y", a) if "poly" in fixed else ("y", a, x):  # R's poly takes no missing values
        table[name] = table[name].mask(rng.random(rows) < rng.choice([0, 0.03]))
    keep = rng.random(rows) < 0.9
    if fixed.startswith("{a} * {b}") and codes[a].max() > 1 and rng.random() < 0.6:
        keep &= (codes[a] != rng.integers(3)) | (codes[b] != rng.integers(2))  # an empty cell
    if "inner" in fixed and table[a].dtype == float:
        fixed = "inner + {a} : z + {b}"
    quoted = {k: f"`{v}`" if " " in v else v for k, v in {"a": a, "b": b, "x": x}.items()}
    terms = fixed.format(cut=f"{2.5 * unit:g}", **quoted)
    return Drawn(
        table[keep],
        f"y ~ {terms} + {RANDOM[rng.integers(len(RANDOM))]}",
        {n: c for n, c in contrasts.items() if c is not None and (n == a or "{b}" in fixed)},
        a,
        b if rng.random() < 0.5 and "{b}" in fixed.replace("/ {b}", "") else None,
        bool(rng.random() < 0.25),
        in_r,
        unit,
    )
