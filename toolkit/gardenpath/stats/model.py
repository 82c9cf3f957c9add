"""The mixed model as a statsmodels model, and its results."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from statsmodels.base.model import LikelihoodModel

from gardenpath.errors import InputError, choose
from gardenpath.stats import (
    anova,
    bootstrap,
    deletion,
    grid,
    marginal,
    prediction,
    profile,
    varcorr,
)
from gardenpath.stats.coefficients import coefficients_of
from gardenpath.stats.design import Design, typed_columns
from gardenpath.stats.families import Normal
from gardenpath.stats.forecast import Forecast
from gardenpath.stats.grid import At
from gardenpath.stats.inference import Inference
from gardenpath.stats.kernels import Floats
from gardenpath.stats.marginal import Names
from gardenpath.stats.optimise import Start
from gardenpath.stats.ordinal import Ordinal
from gardenpath.stats.preparation import design_of
from gardenpath.stats.solver import Estimates, Likelihood, likelihood_of, solve
from gardenpath.stats.summary import Summary, left_out, summarise
from gardenpath.stats.surface import Surface
from gardenpath.tables import Source, plain, read_table


class MixedModel(LikelihoodModel):
    """Crossed or nested random effects with correlated slopes, as in lme4.

    `loglike`, `score` and `hessian` take a result's `params`, which `theta` and then the log of
    `scale` may follow. What is left out stays at its estimate; a Gaussian `scale` is profiled out.
    """

    def __init__(self, design: Design, ml: bool = False) -> None:
        self.design, self.family, self.link = design, design.family.name, design.family.link.name
        self.ml = ml or not isinstance(design.family, Normal)
        super().__init__(design.response, design.fixed.values, hasconst=False)
        self.k_constant = int(() in design.formula.fixed)
        self.data.xnames, self.data.ynames = coefficients_of(design).names, design.formula.response
        self.formula = str(design.formula)
        self._surface: Surface | None = None

    @classmethod
    def from_formula(
        cls, formula: str, data: Source, subset: Any = None, ml: bool = False, **options: Any
    ) -> "MixedModel":
        """The formula is lme4's, and the options are those of `gardenpath.fit`."""
        if subset is not None:
            data = (data if isinstance(data, pd.DataFrame) else read_table(data)).loc[subset]
        return cls(design_of(data, formula, **options), ml)

    def likelihood(self) -> Likelihood:
        return likelihood_of(self.design, self.ml)

    def _at(self, params: Any) -> tuple[Surface, Floats]:
        self._surface = surface = self._surface or Surface(solve(self.design, self.ml))
        point, fixed = np.asarray(params, float), len(surface.coefficients.names)
        lengths = {fixed, fixed + len(surface.fit.solution.theta), len(surface.estimates)}
        if point.ndim != 1 or len(point) not in lengths:
            raise InputError(f"Give {' or '.join(map(str, sorted(lengths)))} parameters.")
        return surface, point

    def loglike(self, params: Any) -> float:
        surface, point = self._at(params)
        return -surface.deviance(point)[0] / 2

    def score(self, params: Any) -> Floats:
        surface, point = self._at(params)
        return -surface.deviance(point)[1] / 2

    def hessian(self, params: Any) -> Floats:
        surface, point = self._at(params)
        return -surface.hessian(point) / 2

    def information(self, params: Any) -> Floats:
        """The observed information."""
        return -self.hessian(params)

    def predict(self, params: Any, exog: Floats | None = None) -> Floats:
        """The mean with no random effects. `exog` has rows like the model's own, and no offset."""
        surface, point = self._at(params)
        matrix, solution = surface.coefficients.matrix, surface.fit.solution
        beta, gaps = np.split(np.linalg.solve(matrix, point[: len(matrix)]), [len(solution.beta)])
        eta = self.exog @ beta + self.design.offset if exog is None else np.atleast_2d(exog) @ beta
        return self.design.family.mean(eta, gaps if len(gaps) else solution.shape)

    def fit(
        self, start_params: Start | Floats | None = None, inference: bool = True
    ) -> "MixedResults":
        """`start_params` is θ. Without `inference` the fit skips the Hessian, and has no tests."""
        estimates = solve(self.design, self.ml, start_params, inference)
        if inference:
            self._surface = Surface(estimates)
        return MixedResults(self, estimates)


class MixedResults(Inference):
    """What users of lmerTest and emmeans ask of a fit.

    Means, trends and contrasts are on the scale of the linear predictor, or with type="response"
    in the units of the data. `at` sets predictors to a value, or to several.
    """

    def __init__(self, model: MixedModel, estimates: Estimates) -> None:
        super().__init__(model, estimates)
        self.theta, self.success = self.solution.theta, self.design.success
        self.aic, self.bic = estimates.aic, estimates.bic
        self.simplification: list[str] = []

    @property
    def formula(self) -> str:
        return str(self.design.formula)

    @property
    def fixed(self) -> pd.DataFrame:
        columns = {"estimate": self.params, "se": self.bse, "df": self.df}
        columns |= {"t": self.tvalues} if self.gaussian else {"z": self.tvalues}
        table = pd.DataFrame({**columns, "p": self.pvalues}).rename_axis("term").reset_index()
        return table if self.gaussian else table.drop(columns="df")

    @property
    def random(self) -> pd.DataFrame:
        return pd.DataFrame(varcorr.components(self.estimates))

    @property
    def random_effects(self) -> dict[str, pd.DataFrame]:
        """The conditional modes, by grouping factor."""
        return {
            group.name: pd.DataFrame(effects, pd.Index(group.levels), group.columns.names)
            for group, effects in zip(self.design.groups, self.solution.effects, strict=True)
        }

    @cached_property
    def problems(self) -> list[varcorr.Problem]:
        return varcorr.problems(self.estimates)

    @property
    def singular(self) -> bool:
        return any(problem.kind == "singular" for problem in self.problems)

    @property
    def converged(self) -> bool:
        return all(problem.kind == "singular" for problem in self.problems)

    @property
    def r_squared(self) -> dict[str, float]:
        return varcorr.r_squared(self.estimates)

    @property
    def notes(self) -> list[str]:
        """What the fit left out or changed, and what is wrong with it."""
        return [*left_out(self.design), *self.simplification, *map(str, self.problems)]

    def _rows(self, exog: Source, random: bool) -> pd.DataFrame:
        data = exog if isinstance(exog, pd.DataFrame) else plain(read_table(exog))
        return typed_columns(prediction.needed(self.design.formula, random), data)

    def predict(
        self, exog: Source | None = None, random: bool = True, type: str = "response"
    ) -> Any:
        """The mean of the formula's response, or with type="link" the linear predictor. An ordinal
        model also has type="probability", a column for each rating. A level that the fit has not
        seen gets no random effect, and a row in an empty cell gets no prediction."""
        family, shape = self.design.family, self.solution.shape
        if exog is None:
            index = self.design.data.index[self.design.used]
            eta = prediction.fitted_predictor(self.estimates, random)
        else:
            index = (data := self._rows(exog, random)).index
            eta = (
                prediction.linear_predictor(self.estimates, data, random)[0]
                if len(data)
                else np.empty(0)
            )
        if type == "probability" and isinstance(family, Ordinal):
            return pd.DataFrame(family.probabilities(eta, shape), index, family.levels)
        on_link = choose(type, ("response", "link"), "type of prediction") == "link"
        return pd.Series(eta if on_link else family.mean(eta, shape), index)

    def get_prediction(self, exog: Source | None = None) -> Forecast:
        """`predict(exog, random=False)` with standard errors and intervals."""
        data = self.design.data[self.design.used] if exog is None else self._rows(exog, False)
        return Forecast(self.estimates, data)

    @cached_property
    def fittedvalues(self) -> pd.Series:
        return self.predict()

    def residuals(self, type: str | None = None, scaled: bool = False) -> pd.Series:
        """R's types: "response", "pearson", "deviance" or "working". `scaled` divides by σ."""
        values = prediction.residuals(self.estimates, type)
        return pd.Series(values / np.sqrt(self.scale if scaled else 1), self.fittedvalues.index)

    resid = property(residuals, doc="As in R, the deviance residuals unless the model is Gaussian.")
    resid_response = property(lambda self: self.residuals("response"))
    resid_pearson = property(lambda self: self.residuals("pearson"))
    resid_deviance = property(lambda self: self.residuals("deviance"))
    resid_working = property(lambda self: self.residuals("working"))

    def anova(self, type: int | str = 3) -> pd.DataFrame:
        """F tests with Satterthwaite's df, or Wald χ² tests if the model is not Gaussian."""
        return anova.term_tests(self.estimates, type)

    def drop1(self, test: str | None = None) -> pd.DataFrame:
        """Test each term that no other contains, by "F" (the default if Gaussian) or "chisq"."""
        return deletion.drop_one(self.estimates, test)

    def marginal_means(
        self, factors: Names, level: float = 0.95, type: str = "link", at: At = None
    ) -> pd.DataFrame:
        """`reference` says what they average over."""
        return marginal.marginal_means(self.estimates, factors, level, type, at)

    def trends(
        self, covariate: str, by: Names = (), level: float = 0.95, type: str = "link", at: At = None
    ) -> pd.DataFrame:
        """The covariate's slope in each cell of `by`."""
        return marginal.trends(self.estimates, covariate, by, level, type, at)

    def pairwise(
        self,
        factors: Names,
        by: Names = (),
        adjust: str = "tukey",
        level: float = 0.95,
        type: str = "link",
        at: At = None,
        trend: str | None = None,
    ) -> pd.DataFrame:
        """Every pair of cells within each level of `by`, adjusted within that level. type="ratio"
        gives ratios, and `trend` compares a covariate's slopes. A covariate's own contrast is its
        slope, so for one this gives `trends`."""
        if not trend and marginal.is_held(self.estimates, factors, at):
            return self.trends(marginal.listed(factors)[0], by, level, type, at)
        scheme = marginal.all_pairs
        return marginal.compared(
            self.estimates, scheme, factors, by, adjust, level, type, at, trend
        )

    def contrast(
        self,
        factors: Names,
        weights: Any,
        by: Names = (),
        adjust: str = "none",
        level: float = 0.95,
        type: str = "link",
        at: At = None,
        trend: str | None = None,
    ) -> pd.DataFrame:
        """Your own weighted sums of the means, as "(a + b)/2 - c" or in any form that `contrasts`
        takes. The rest is as for `pairwise`."""
        if adjust == "tukey":
            raise InputError("Tukey's adjustment is for all pairs. Use holm, bonferroni or fdr.")
        scheme = marginal.own_weights(factors, weights)
        return marginal.compared(
            self.estimates, scheme, factors, by, adjust, level, type, at, trend
        )

    def reference(self, factors: Names, at: At = None) -> str:
        """What the means of these factors average over, and what they hold fixed."""
        return str(grid.reference_grid(self.design, marginal.listed(factors), at))

    def profile(self, level: float = 0.95) -> pd.DataFrame:
        """Profile-likelihood intervals for the fixed effects, SDs and correlations, by ML."""
        return profile.intervals(self.estimates, level)

    def bootstrap(
        self,
        samples: int = 1000,
        level: float = 0.95,
        seed: int = 0,
        jobs: int = 1,
        scheduler: str | None = None,
    ) -> pd.DataFrame:
        """Percentile intervals for the fixed effects, standard deviations and correlations."""
        return bootstrap.intervals(self.estimates, samples, level, seed, jobs, scheduler)

    def to_dict(self) -> dict[str, Any]:
        return {
            "formula": self.formula,
            "ml": self.model.ml,
            "family": self.model.family,
            "link": self.model.link,
            "weights": self.design.formula.weights,
            "success": self.success,
            "n": self.nobs,
            "loglik": self.llf,
            "aic": self.aic,
            "bic": self.bic,
            "converged": self.converged,
            "singular": self.singular,
            "fixed": self.fixed.to_dict("records"),
            "random": varcorr.components(self.estimates),
            "missing": self.design.missing,
            "aliased": self.design.aliased,
            "empty_cells": [
                cell for term in self.design.formula.fixed for cell in self.design.empty_cells(term)
            ],
            "problems": [str(problem) for problem in self.problems],
            "simplification": self.simplification,
        }

    def summary(self) -> Summary:
        return summarise(self.estimates, self.fixed, self.notes)

    def __repr__(self) -> str:
        return str(self.summary())

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()
