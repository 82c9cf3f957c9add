"""Predictions with their uncertainty, in the form of statsmodels' `get_prediction`."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from gardenpath.stats import marginal, multiplicity
from gardenpath.stats.description import side_by_side
from gardenpath.stats.design import offset_of, random_blocks
from gardenpath.stats.formula import variables_in
from gardenpath.stats.kernels import Floats
from gardenpath.stats.solver import Estimates


@dataclass(frozen=True)
class Forecast:
    """For a typical subject and item: every random effect is 0, as in `predict(random=False)`."""

    fit: Estimates
    data: pd.DataFrame

    def _table(self, alpha: float) -> dict[str, Floats]:
        design, rows = self.fit.design, len(self.data)
        values = design.description.values(variables_in(design.formula.systematic), self.data)
        columns = design.description.columns(design.formula.fixed, values, rows).values
        eta = marginal.linear(self.fit, columns, offset_of(design.formula, values, rows))
        return marginal.interval_in_units(self.fit, eta, 1 - alpha, transformed=True)

    @property
    def predicted_mean(self) -> Floats:
        return self._table(0.05)["estimate"]

    @property
    def se_mean(self) -> Floats:
        return self._table(0.05)["se"]

    def _observed(self, table: dict[str, Floats], alpha: float) -> Floats:
        """For one response of weight 1, from a new subject and a new item."""
        design, rows, variance = self.fit.design, len(self.data), table["se"] ** 2 + self.fit.scale
        values = design.description.values(design.formula.predictors, self.data)
        for group, root in zip(design.groups, self.fit.solution.roots, strict=True):
            blocks = random_blocks(
                design.formula, group.variables, design.description, values, rows
            )
            variance += ((side_by_side(blocks, rows).values @ root) ** 2).sum(
                axis=1
            ) * self.fit.scale
        margin = multiplicity.critical(1 - alpha, table["df"]) * np.sqrt(variance)
        return np.column_stack([table["estimate"] - margin, table["estimate"] + margin])

    def conf_int(self, obs: bool = False, alpha: float = 0.05) -> Floats:
        if obs and not self.fit.gaussian:
            raise NotImplementedError("Only a Gaussian model has intervals for one response.")
        table = self._table(alpha)
        ends = np.column_stack([table["lower"], table["upper"]])
        return self._observed(table, alpha) if obs else ends

    def summary_frame(self, alpha: float = 0.05) -> pd.DataFrame:
        table = self._table(alpha)
        names = {"estimate": "", "se": "_se", "lower": "_ci_lower", "upper": "_ci_upper"}
        frame = pd.DataFrame({f"mean{names[key]}": table[key] for key in names}, self.data.index)
        if self.fit.gaussian:
            frame[["obs_ci_lower", "obs_ci_upper"]] = self._observed(table, alpha)
        return frame
