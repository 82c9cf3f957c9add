"""The mixed model as a statsmodels model, and its results."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.base.model import LikelihoodModel, LikelihoodModelResults

from gardenpath.stats import anova, bootstrap, grid, marginal, prediction, satterthwaite, varcorr
from gardenpath.stats.design import Design, typed_columns
from gardenpath.stats.kernels import Floats
from gardenpath.stats.marginal import Names
from gardenpath.stats.solver import Estimates, Likelihood, likelihood_of, solve
from gardenpath.stats.summary import Summary, left_out, summarise
from gardenpath.tables import Source, plain, read_table

if TYPE_CHECKING:
    from statsmodels.stats.contrast import ContrastResults


class MixedModel(LikelihoodModel):
    """Crossed or nested random effects with correlated slopes, as in lme4."""

    def __init__(self, design: Design, ml: bool = False, family: str = "gaussian") -> None:
        self.design, self.family = design, family
        self.ml = ml or family == "binomial"
        super().__init__(design.response, design.fixed.values, hasconst=False)
        self.data.xnames, self.data.ynames = design.fixed.names, design.formula.response

    def likelihood(self) -> Likelihood:
        return likelihood_of(self.design, self.family, self.ml)

    def loglike(self, params: Floats) -> float:
        """At the fixed effects followed by θ, as in a result's `params` and `theta`."""
        beta, theta = np.split(np.asarray(params, float), [self.exog.shape[1]])
        return self.likelihood().loglike(beta, theta)

    def fit(self, start_params: Floats | None = None, inference: bool = True) -> "MixedResults":
        """Without `inference` the fit skips the Hessian, and so has no tests."""
        return MixedResults(self, solve(self.design, self.family, self.ml, start_params, inference))


class MixedResults(LikelihoodModelResults):
    """Tests of a Gaussian model use Satterthwaite's degrees of freedom, as in lmerTest."""

    def __init__(self, model: MixedModel, estimates: Estimates) -> None:
        self.estimates, solution = estimates, estimates.solution
        self.design, self.solution, self.theta = model.design, solution, solution.theta
        self.gaussian, self.success = estimates.gaussian, self.design.success
        names = pd.Index(self.design.fixed.names)
        covariance = pd.DataFrame(solution.covariance / solution.scale, names, names)
        beta = pd.Series(solution.beta, names)
        super().__init__(model, beta, covariance, solution.scale, use_t=self.gaussian)
        self.nobs, self.n_parameters = estimates.nobs, estimates.n_parameters
        self.df_resid = self.nobs - self.n_parameters
        self.aic, self.bic = estimates.aic, estimates.bic
        self.simplification: list[str] = []

    @property
    def llf(self) -> float:
        return self.estimates.llf

    @property
    def formula(self) -> str:
        return str(self.design.formula)

    @cached_property
    def bse(self) -> pd.Series:
        return pd.Series(np.sqrt(self.solution.covariance.diagonal()), self.params.index)

    @cached_property
    def df(self) -> pd.Series:
        return pd.Series(
            satterthwaite.t_df(self.estimates, np.eye(len(self.params))), self.params.index
        )

    @cached_property
    def pvalues(self) -> pd.Series:
        t = self.solution.beta / self.bse.to_numpy()
        return pd.Series(satterthwaite.two_sided(t, self.df.to_numpy()), self.params.index)

    def conf_int(self, alpha: float = 0.05) -> pd.DataFrame:
        margin = stats.t.isf(alpha / 2, self.df) * self.bse
        return pd.concat([self.params - margin, self.params + margin], axis=1)

    @cached_property
    def _arrays(self) -> LikelihoodModelResults:
        """statsmodels' tests expect bare arrays."""
        results = LikelihoodModelResults(
            self.model, self.solution.beta, self.solution.covariance, use_t=self.gaussian
        )
        results.df_resid = self.df_resid
        return results

    def _constraints(self, r_matrix: Any) -> Floats:
        from statsmodels.formula._manager import FormulaManager

        constraints = FormulaManager().get_linear_constraints(r_matrix, self.design.fixed.names)
        return np.asarray(constraints.constraint_matrix, float)

    def t_test(self, r_matrix: Any, cov_p: Any = None, use_t: Any = None) -> "ContrastResults":
        test = self._arrays.t_test(r_matrix, cov_p, use_t)
        if test.distribution == "t":
            df = satterthwaite.t_df(self.estimates, self._constraints(r_matrix))
            test.df_denom = df.squeeze()[()]
            test.dist_args = (test.df_denom,)
            test.pvalue = satterthwaite.two_sided(np.ravel(test.tvalue), df).squeeze()
        return test

    def wald_test(self, r_matrix: Any, *args: Any, **options: Any) -> "ContrastResults":
        test = self._arrays.wald_test(r_matrix, *args, **{"scalar": True, **options})
        if test.distribution == "F" and self.gaussian:
            test.df_denom = satterthwaite.f_df(self.estimates, self._constraints(r_matrix))
            test.dist_args = (test.df_num, test.df_denom)
            test.pvalue = stats.f.sf(test.fvalue, *test.dist_args)
        return test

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

    def predict(self, exog: Source | None = None, random: bool = True) -> pd.Series:
        """On the response's scale. A level that the fit has not seen gets no random effect, and a
        row in an empty cell gets no prediction."""
        if exog is None:
            index = self.design.data.index[self.design.used]
            return pd.Series(prediction.fitted(self.estimates, random), index)
        data = exog if isinstance(exog, pd.DataFrame) else plain(read_table(exog))
        data = typed_columns(prediction.needed(self.design.formula, random), data)
        return pd.Series(prediction.expected(self.estimates, data, random), data.index)

    @cached_property
    def fittedvalues(self) -> pd.Series:
        return self.predict()

    @property
    def resid(self) -> pd.Series:
        """As in R, a binomial model's are deviance residuals."""
        return pd.Series(prediction.residuals(self.estimates), self.fittedvalues.index)

    @property
    def resid_response(self) -> pd.Series:
        return self.design.response - self.fittedvalues

    def anova(self) -> pd.DataFrame:
        """Type III F tests with Satterthwaite's df, or Wald χ² tests for a binomial model."""
        return anova.type_three(self.estimates)

    def marginal_means(self, factors: Names, level: float = 0.95) -> pd.DataFrame:
        """On the scale of the linear predictor. `reference` says what they average over."""
        return marginal.marginal_means(self.estimates, factors, level)

    def pairwise(self, factors: Names, by: Names = (), adjust: str = "tukey") -> pd.DataFrame:
        """Every pair of cells within each level of `by`, with p adjusted within that level."""
        return marginal.pairwise(self.estimates, factors, by, adjust)

    def reference(self, factors: Names) -> str:
        """What the means of these factors average over, and what they hold fixed."""
        return str(grid.reference_grid(self.design, marginal.listed(factors)))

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
