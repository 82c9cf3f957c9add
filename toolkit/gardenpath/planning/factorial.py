"""A factorial design with the cell means that its author expects, as a truth to simulate from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import combinations, product
from math import prod

import numpy as np
import pandas as pd
from scipy.linalg import helmert

from gardenpath.errors import InputError, choose, some
from gardenpath.planning.noise import Noise
from gardenpath.stats.copies import Pilot, unit_of
from gardenpath.stats.design import build_design
from gardenpath.stats.formula import Term, parse_formula
from gardenpath.stats.kernels import Floats
from gardenpath.stats.power import Scenario

MOST_CELLS = 32


@dataclass(frozen=True)
class Factorial:
    """Cells are in the order of a table whose last factor changes fastest."""

    levels: Mapping[str, Sequence[str]]
    between: Sequence[str] = ()  # each reader has one level
    between_items: Sequence[str] = ()

    def __post_init__(self) -> None:
        for name, levels in self.levels.items():
            if len(set(levels)) < max(len(levels), 2):
                raise InputError(
                    f"The factor '{name}' has the levels {some(levels) or '(none)'}. "
                    "Give it two or more, all different, as load=low/high."
                )
        if (count := prod(map(len, self.levels.values()))) > MOST_CELLS:
            raise InputError(f"The design has {count:,} cells, and the limit is {MOST_CELLS}.")
        for name in (*self.between, *self.between_items):
            choose(name, self.levels, "factor")
        if both := set(self.between) & set(self.between_items):
            raise InputError(f"{some(both)} cannot be between both readers and items. Choose one.")

    @property
    def cells(self) -> pd.DataFrame:
        return pd.DataFrame(product(*self.levels.values()), columns=list(self.levels))

    @property
    def terms(self) -> list[Term]:
        sizes = range(1, len(self.levels) + 1)
        return [term for size in sizes for term in combinations(self.levels, size)]

    @property
    def rotated(self) -> list[str]:
        return [name for name in self.levels if name not in (*self.between, *self.between_items)]

    def size(self, factors: Sequence[str]) -> int:
        return prod(len(self.levels[name]) for name in set(factors))

    @property
    def lists(self) -> int:
        return self.size([*self.rotated, *self.between])

    def term(self, name: str | None) -> Term:
        """Its factors may come in any order. The default is the highest interaction."""
        if not name:
            return self.terms[-1]
        parts = name.replace("×", ":").replace("*", ":").split(":")
        named = [choose(part.strip(), self.levels, "factor") for part in parts]
        return tuple(factor for factor in self.levels if factor in named)

    def columns(self, term: Term) -> Floats:
        """A row for each cell. Two levels are +½ and −½, so that a coefficient is the first less
        the second, and an interaction's is a difference of such differences."""
        blocks = [
            helmert(len(levels)).T / np.sqrt(2) if name in term else np.ones((len(levels), 1))
            for name, levels in self.levels.items()
        ]
        return reduce(np.kron, blocks)

    def sizes_of(self, term: Term, means: Floats) -> Floats:
        return np.linalg.pinv(self.columns(term)) @ means

    def means_from(self, effects: Mapping[str, float], mean_ms: float) -> Floats:
        means = np.full(len(self.cells), float(mean_ms))
        for name, ms in effects.items():
            columns = self.columns(self.term(name))
            if columns.shape[1] > 1:
                raise InputError(
                    f"One number cannot be the effect of {name}, which has a factor of over two "
                    "levels. Give each cell's mean with --means."
                )
            means += ms * columns[:, 0]
        return means


def scenario_of(design: Factorial, means: Floats, term: Term, noise: Noise) -> Scenario:
    """Log-normal times, analysed as logs with every slope that the design allows, uncorrelated."""
    if len(means) != len(design.cells) or not (np.isfinite(means) & (means > 0)).all():
        cells = some((" ".join(cell) for cell in design.cells.to_numpy()), 8)
        raise InputError(f"The design needs a mean above 0 ms for each of its cells: {cells}.")
    owners = [t for t in design.terms for _ in range(design.columns(t).shape[1])]
    names = [f"contrast{number}" for number in range(len(owners))]
    coded = pd.DataFrame(np.hstack([design.columns(t) for t in design.terms]), columns=names)

    def slopes(constant: Sequence[str]) -> str:
        varying = (n for n, t in zip(names, owners, strict=True) if set(t).isdisjoint(constant))
        return " + ".join(["1", *varying])

    trials = _trials(design)
    table = trials.join(coded, on="cell").assign(rt=np.arange(len(trials)))  # a stand-in
    formula = (
        f"rt ~ {' + '.join(names)} + ({slopes(design.between)} || subject) "
        f"+ ({slopes(design.between_items)} || item)"
    )
    built = build_design(parse_formula(formula), table, check_groups=False)
    units = {f"{name}s": unit_of(built, table[name].to_numpy()) for name in ("subject", "item")}
    sds = {"subject": (noise.subject, noise.slope), "item": (noise.item, noise.item_slope)}
    roots = {
        group.name: np.diag(np.where(np.isin(group.columns.names, names), *sds[group.name][::-1]))
        for group in built.groups
    }
    tested = [name for name, owner in zip(names, owners, strict=True) if owner == term]
    sizes = design.sizes_of(term, means)
    return Scenario(
        Pilot(built, units),
        np.log(means)[table["cell"]],
        roots,
        np.array([noise.residual**2 / (1 - noise.lost)]),  # lost trials cost as much as more noise
        ":".join(term),
        np.eye(len(built.fixed.names))[np.isin(built.fixed.names, tested)],
        round(sizes[0], 6) if len(sizes) == 1 else np.ptp(design.columns(term) @ sizes),
        _assumed(design, means, term, noise),
    )


def _trials(design: Factorial) -> pd.DataFrame:
    """The smallest whole Latin square, with the `cell` of each `subject` and `item`."""
    cells = design.cells

    def numbered(factors: Sequence[str]) -> np.ndarray:
        if not factors:
            return np.zeros(len(cells), int)
        return cells.groupby(list(factors), sort=False).ngroup().to_numpy()

    group, kind, version = map(numbered, (design.between, design.between_items, design.rotated))
    versions = design.size(design.rotated)
    side = max(versions, 2)
    rows = [
        (group[cell] * side + reader, kind[cell] * side + item, cell)
        for cell, reader, item in product(range(len(cells)), range(side), range(side))
        if (reader + item) % versions == version[cell]
    ]
    return pd.DataFrame(rows, columns=["subject", "item", "cell"])


def _assumed(design: Factorial, means: Floats, term: Term, noise: Noise) -> str:
    cells = zip(design.cells.to_numpy(), means, strict=True)
    stated = ", ".join(f"{' '.join(cell)} {ms:.0f}" for cell, ms in cells)
    what = f"interaction {' × '.join(term)}" if term[1:] else f"main effect of {term[0]}"
    ms, logs = (design.sizes_of(term, values).round(9) + 0 for values in (means, np.log(means)))
    size = f", {ms[0]:.1f} ms or {logs[0]:.3f} in logs" if len(ms) == 1 else ""
    scopes = {"readers": design.between, "items": design.between_items}
    between = "".join(f" Between {who}: {some(names)}." for who, names in scopes.items() if names)
    return (
        f"Assumed means in ms: {stated}. Tested on log(rt): the {what}{size}.{between} "
        f"Noise as in {noise.source}."
    )
