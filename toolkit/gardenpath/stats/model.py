"""The mixed model as a statsmodels model, and its results."""

from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.base.model import LikelihoodModel, LikelihoodModelResults
from threadpoolctl import ThreadpoolController

from gardenpath.stats import anova, bootstrap, marginal, prediction, satterthwaite, varcorr
from gardenpath.stats.binomial import Binomial
from gardenpath.stats.design import Design
from gardenpath.stats.gaussian import Gaussian, Solution
from gardenpath.stats.kernels import Floats
from gardenpath.stats.summary import Summary, summarise
from gardenpath.tables import Source, plain, read_table

if TYPE_CHECKING:
    from statsmodels.stats.contrast import ContrastResults

FAMILIES = ("gaussian", "binomial")
THREADS_PAY_FROM = 1500  # crossed effects; with fewer, BLAS's threads cost more than they save
_blas = cache(ThreadpoolController)


class MixedModel(LikelihoodModel):
    """Crossed or nested random effects with correlated slopes, as in lme4."""

    def __init__(self, design: Design, ml: bool = False, family: str = "gaussian") -> None:
        self.design, self.family = design, family
        self.ml = ml or family == "binomial"
        super().__init__(design.response, design.fixed.values, hasconst=False)
        self.data.xnames, self.data.ynames = design.fixed.names, design.formula.response

    def likelihood(self) -> Gaussian | Binomial:
        if self.family == "binomial":
            return Binomial(self.design)
        return Gaussian(self.design, reml=not self.ml)

    def loglike(self, params: Floats) -> float:
        """At the fixed effects followed by θ, as in a result's `params` and `theta`."""
        beta, theta = np.split(np.asarray(params, float), [self.exog.shape[1]])
        return self.likelihood().loglike(beta, theta)

    def fit(self, start_params: Floats | None = None, inference: bool = True) -> "MixedResults":
        """Without `inference` the fit skips the Hessian, and so has no tests."""
        crossed = sum(len(g.factor.levels) * len(g.columns.names) for g in self.design.groups[1:])
        with _blas().limit(limits=1 if crossed < THREADS_PAY_FROM else None):
            return MixedResults(self, self.likelihood().solve(start_params, inference))


class MixedResults(LikelihoodModelResults):
    """Tests of a Gaussian model use Satterthwaite's degrees of freedom, as in lmerTest."""

    def __init__(self, model: MixedModel, solution: Solution) -> None:
        self.design, self.solution, self.theta = model.design, solution, solution.theta
        self.gaussian = model.family == "gaussian"
        names = pd.Index(self.design.fixed.names)
        covariance = pd.DataFrame(solution.covariance / solution.scale, names, names)
        beta = pd.Series(solution.beta, names)
        super().__init__(model, beta, covariance, solution.scale, use_t=self.gaussian)
        self.nobs = len(self.design.response)
        self.n_parameters = len(names) + len(self.theta) + self.gaussian
        self.df_resid = self.nobs - self.n_parameters
        self.aic = solution.deviance + 2 * self.n_parameters
        self.bic = solution.deviance + np.log(self.nobs) * self.n_parameters
        self.simplification: list[str] = []

    @property
    def llf(self) -> float:
        return -self.solution.deviance / 2

    @property
    def formula(self) -> str:
        return str(self.design.formula)

    @cached_property
    def bse(self) -> pd.Series:
        return pd.Series(np.sqrt(self.solution.covariance.diagonal()), self.params.index)

    @cached_property
    def df(self) -> pd.Series:
        return pd.Series(satterthwaite.t_df(self, np.eye(len(self.params))), self.params.index)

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
            df = satterthwaite.t_df(self, self._constraints(r_matrix))
            test.df_denom = df.squeeze()[()]
            test.dist_args = (test.df_denom,)
            test.pvalue = satterthwaite.two_sided(np.ravel(test.tvalue), df).squeeze()
        return test

    def wald_test(self, r_matrix: Any, *args: Any, **options: Any) -> "ContrastResults":
        test = self._arrays.wald_test(r_matrix, *args, **{"scalar": True, **options})
        if test.distribution == "F" and self.gaussian:
            test.df_denom = satterthwaite.f_df(self, self._constraints(r_matrix))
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
        return pd.DataFrame(varcorr.components(self))

    @property
    def random_effects(self) -> dict[str, pd.DataFrame]:
        """The conditional modes, by grouping factor."""
        return {
            group.name: pd.DataFrame(effects, pd.Index(group.factor.levels), group.columns.names)
            for group, effects in zip(self.design.groups, self.solution.effects, strict=True)
        }

    @cached_property
    def problems(self) -> list[varcorr.Problem]:
        return varcorr.problems(self)

    @property
    def singular(self) -> bool:
        return any(problem.kind == "singular" for problem in self.problems)

    @property
    def converged(self) -> bool:
        return all(problem.kind == "singular" for problem in self.problems)

    @property
    def r_squared(self) -> dict[str, float]:
        return varcorr.r_squared(self)

    def predict(self, exog: Source | None = None, random: bool = True) -> pd.Series:
        """On the response's scale. A level that the fit has not seen gets no random effect."""
        if exog is None:
            exog = self.design.data[self.design.used]
        data = exog if isinstance(exog, pd.DataFrame) else plain(read_table(exog))
        return pd.Series(prediction.expected(self, data, random), data.index)

    @cached_property
    def fittedvalues(self) -> pd.Series:
        return self.predict()

    @property
    def resid(self) -> pd.Series:
        return self.design.response - self.fittedvalues

    anova = anova.type_three
    marginal_means = marginal.marginal_means
    pairwise = marginal.pairwise
    bootstrap = bootstrap.intervals

    def to_dict(self) -> dict[str, Any]:
        return {
            "formula": self.formula,
            "ml": self.model.ml,
            "family": self.model.family,
            "n": self.nobs,
            "loglik": self.llf,
            "aic": self.aic,
            "bic": self.bic,
            "converged": self.converged,
            "singular": self.singular,
            "fixed": self.fixed.to_dict("records"),
            "random": varcorr.components(self),
            "missing": self.design.missing,
            "aliased": self.design.aliased,
            "problems": [str(problem) for problem in self.problems],
            "simplification": self.simplification,
        }

    def summary(self) -> Summary:
        return summarise(self)

    def __repr__(self) -> str:
        return str(self.summary())

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()
