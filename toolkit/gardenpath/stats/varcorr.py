"""Variance components, the share of variance explained, and what is wrong with a fit."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from gardenpath.stats.design import Group
from gardenpath.stats.families import Poisson
from gardenpath.stats.formula import Term
from gardenpath.stats.kernels import Floats
from gardenpath.stats.solver import Estimates

SINGULAR = 1e-3  # a random effect's own standard deviation, relative to the residual's


@dataclass(frozen=True)
class Problem:
    kind: str  # singular or unconverged
    message: str
    group: Term = ()
    term: Term = ()

    def __str__(self) -> str:
        return f"{self.kind.capitalize()} fit: {self.message}."


def components(fit: Estimates) -> list[dict[str, Any]]:
    """As `as.data.frame(VarCorr(fit))` lists them."""
    rows: list[dict[str, Any]] = []
    pairs = zip(fit.design.groups, fit.solution.roots, strict=True)
    for group, root in sorted(pairs, key=lambda pair: -pair[0].size):
        covariance, names = root @ root.T * fit.scale, group.columns.names
        sd = np.sqrt(covariance.diagonal())
        for number, block in enumerate(group.slices):
            name = f"{group.name}.{number}" if number else group.name
            members = range(block.start, block.stop)
            for i in members:
                rows.append(_row(name, covariance[i, i], sd[i], term=names[i]))
            for i, j in combinations(members, 2):
                r = covariance[i, j] / (sd[i] * sd[j] or 1)
                rows.append(_row(name, covariance[i, j], r, **{"term": names[i], "with": names[j]}))
    if fit.family.dispersed:
        rows.append(_row("Residual", fit.dispersion, np.sqrt(fit.dispersion)))
    return rows


def component_name(row: dict[str, Any]) -> str:
    if "with" in row:
        return f"cor({row['term']}, {row['with']} | {row['group']})"
    return f"sd({row['term']} | {row['group']})" if "term" in row else f"sd({row['group']})"


def _row(group: str, variance: float, spread: float, **terms: str) -> dict[str, Any]:
    return {
        "group": group,
        **terms,
        "variance": float(variance),
        "sd_or_correlation": float(spread),
    }


def r_squared(fit: Estimates) -> dict[str, float]:
    """Nakagawa & Schielzeth's, with Johnson's extension to slopes."""
    fixed = np.var(fit.design.fixed.values @ fit.solution.beta, ddof=1)
    pairs = zip(fit.design.groups, fit.solution.roots, strict=True)
    random = fit.scale * sum(np.sum((g.columns.values @ root) ** 2) for g, root in pairs) / fit.nobs
    residual = fit.family.latent_variance(fit.design.response, fit.solution.shape)
    total = fixed + random + (residual * fit.unit**2 if fit.gaussian else residual)
    return {"marginal": float(fixed / total), "conditional": float((fixed + random) / total)}


def problems(fit: Estimates) -> list[Problem]:
    found = []
    for group, root in zip(fit.design.groups, fit.solution.roots, strict=True):
        found += _singular(group, root / fit.unit)
    if not fit.solution.optimum.converged:
        found.append(_unconverged(fit))
    return found + _separated(fit)


def _separated(fit: Estimates) -> list[Problem]:
    columns, beta, limit = fit.design.fixed, fit.solution.beta, fit.family.link.separated
    if fit.family.dispersed or len(beta) == 0:
        return []
    eta = columns.values @ beta + fit.design.offset
    extreme = -eta.min() if isinstance(fit.family, Poisson) else np.abs(eta).max()
    sizes = np.abs(beta) * np.abs(columns.values).max(axis=0)
    if extreme <= limit or sizes.max() <= limit / 2:
        return []
    name = columns.names[int(sizes.argmax())]
    message = f"{name} predicts some outcomes perfectly, so its estimate has no limit"
    return [Problem("unconverged", message)]


def _singular(group: Group, root: Floats) -> list[Problem]:
    found, z = [], group.columns.values
    for block in group.slices:
        # Adding the effects one at a time shows which of them brings no variance of its own.
        scaled = root[block] * np.sqrt(np.mean(z[:, block] ** 2, axis=0))[:, None]
        lacking = 0
        for k, at in enumerate(range(block.start, block.stop), 1):
            now = int(np.sum(np.linalg.svd(scaled[:k], compute_uv=False) < SINGULAR))
            if now > lacking:
                flat = np.linalg.norm(scaled[k - 1]) < 3 * SINGULAR
                cause = "has no variance" if flat else "is perfectly correlated with the others"
                message = f"the random effect {group.columns.names[at]} of {group.name} {cause}"
                found.append(Problem("singular", message, group.variables, group.columns.terms[at]))
            lacking = now
    return found


def _unconverged(fit: Estimates) -> Problem:
    owners = [
        (group, at)
        for group in fit.design.groups
        for block in group.slices
        for at in range(block.start, block.stop)
        for _ in range(block.start, at + 1)
    ]
    worst = int(np.abs(fit.solution.optimum.still_to_gain).argmax())
    if worst >= len(owners):
        names = [
            *fit.design.fixed.names,
            "the dispersion" if fit.family.dispersed else "a threshold",
        ]
        name = names[min(worst - len(owners), len(names) - 1)]
        return Problem("unconverged", f"the likelihood is still rising along {name}")
    group, at = owners[worst]
    message = f"the likelihood is still rising along {group.columns.names[at]} of {group.name}"
    return Problem("unconverged", message, group.variables, group.columns.terms[at])
