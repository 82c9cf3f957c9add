"""The tests that every statsmodels result has, with Satterthwaite's degrees of freedom."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.base.model import LikelihoodModel, LikelihoodModelResults

from gardenpath.errors import InputError, choose
from gardenpath.stats import marginal, multiplicity, profile, satterthwaite
from gardenpath.stats.coefficients import coefficients_of
from gardenpath.stats.factors import level_name
from gardenpath.stats.grid import reference_grid
from gardenpath.stats.kernels import Floats
from gardenpath.stats.solver import Estimates

if TYPE_CHECKING:
    from statsmodels.stats.contrast import ContrastResults, MultiCompResult, WaldTestResults


class Inference(LikelihoodModelResults):
    def __init__(self, model: LikelihoodModel, estimates: Estimates) -> None:
        self.estimates, self.design, self.solution = estimates, estimates.design, estimates.solution
        self.gaussian, self._coefficients = estimates.gaussian, coefficients_of(self.design)
        self.terms, names = self._coefficients.terms, pd.Index(self._coefficients.names)
        self._covariance = self._coefficients.covariance(self.solution)
        normalised = pd.DataFrame(self._covariance / estimates.dispersion, names, names)
        params = pd.Series(self._coefficients.values(self.solution), names)
        super().__init__(
            model,
            params,
            normalised,
            estimates.dispersion,
            use_t=self.gaussian,
            cov_type="nonrobust",
        )
        self.nobs, self.n_parameters = estimates.nobs, estimates.n_parameters
        self.df_model = sum(map(bool, self.terms))
        self.df_resid = self.nobs - self.n_parameters

    @property
    def llf(self) -> float:
        return self.estimates.llf

    @cached_property
    def bse(self) -> pd.Series:
        return pd.Series(np.sqrt(self._covariance.diagonal()), self.params.index)

    @cached_property
    def df(self) -> pd.Series:
        df = satterthwaite.t_df(self.estimates, np.eye(len(self.params)))
        return pd.Series(df, self.params.index)

    @cached_property
    def pvalues(self) -> pd.Series:
        t = self.params.to_numpy() / self.bse.to_numpy()
        return pd.Series(satterthwaite.two_sided(t, self.df.to_numpy()), self.params.index)

    def conf_int(self, alpha: float = 0.05, method: str = "wald") -> pd.DataFrame:
        """Of the fixed effects. With method="profile", the SDs and correlations follow them."""
        if choose(method.lower(), ("wald", "profile"), "method") == "profile":
            table = profile.intervals(self.estimates, 1 - alpha)
            return pd.DataFrame(table[["lower", "upper"]].to_numpy(), table["term"].tolist())
        margin = multiplicity.critical(1 - alpha, self.df.to_numpy()) * self.bse
        return pd.concat([self.params - margin, self.params + margin], axis=1)

    @cached_property
    def _arrays(self) -> LikelihoodModelResults:
        """statsmodels' tests expect bare arrays."""
        results = LikelihoodModelResults(
            self.model, self.params.to_numpy(), self._covariance, use_t=self.gaussian
        )
        results.df_resid = self.df_resid
        return results

    def cov_params(self, r_matrix: Any = None, column: Any = None, *more: Any, **named: Any) -> Any:
        if column is None:
            return super().cov_params(r_matrix, column, *more, **named)
        return self._arrays.cov_params(r_matrix, column, *more, **named)

    def _constraints(self, r_matrix: Any) -> Floats:
        from statsmodels.formula._manager import FormulaManager

        constraints = FormulaManager().get_linear_constraints(r_matrix, self._coefficients.names)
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

    def wald_test_terms(
        self,
        skip_single: bool = False,
        extra_constraints: list | None = None,
        combine_terms: list[str] | None = None,
        scalar: bool = True,
    ) -> "WaldTestResults":
        """That a term's coefficients are all 0. Beside an interaction this depends on the
        contrasts, as everywhere in statsmodels; `anova` does not."""
        names = np.array([":".join(term) or "(Intercept)" for term in self.terms])
        each = np.eye(len(names))
        tests = [(str(name), each[names == name]) for name in dict.fromkeys(names)]
        if self.params.index[0] != names[0] == "(Intercept)":  # thresholds are never all 0
            tests = tests[1:]
        tests = [(name, rows) for name, rows in tests if len(rows) > 1 or not skip_single]
        tests += [(part, each[[part in name for name in names]]) for part in combine_terms or ()]
        return super().wald_test_terms(True, [*tests, *(extra_constraints or ())], None, scalar)

    def t_test_pairwise(
        self, term_name: str, method: Any = "hs", alpha: float = 0.05, factor_labels: Any = None
    ) -> "MultiCompResult":
        """Each later level's marginal mean less each earlier one's."""
        from statsmodels.stats.contrast import MultiCompResult, t_test_multi

        cells, rows, _ = reference_grid(self.design, [term_name]).means()
        labels = [" ".join(map(level_name, cell)) for cell in cells.itertuples(index=False)]
        labels = labels if factor_labels is None else list(factor_labels)
        first, second = np.triu_indices(len(rows), 1)
        gaps = marginal.linear(self.estimates, rows[second], np.zeros(len(first)), rows[first])
        if len(labels) != len(rows) or not len(first) or np.isnan(gaps.estimate).any():
            raise InputError(
                f"'{term_name}' has to be a factor with no empty cell, and any labels one a level. "
                "`pairwise` compares what can be compared."
            )
        matrix = self._coefficients.matrix
        contrasts = np.linalg.solve(matrix.T, gaps.gradient[:, : len(matrix)].T).T
        names = [f"{labels[j]}-{labels[i]}" for i, j in zip(first, second, strict=True)]
        frame = t_test_multi(self, contrasts, method, alpha, contrast_names=names)
        return MultiCompResult(frame, contrasts, term_name, names, rows)

    def remove_data(self) -> None:
        raise NotImplementedError(
            "A mixed model's results need its rows, so they cannot be removed. "
            "To keep the estimates without the data, store `to_dict()`."
        )
