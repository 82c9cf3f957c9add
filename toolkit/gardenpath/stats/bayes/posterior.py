"""A Bayesian fit, and all that can be asked of it."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from gardenpath.errors import InputError, choose
from gardenpath.stats.bayes import diagnostics, evidence, intervals, means, predictive
from gardenpath.stats.bayes.priors import with_priors
from gardenpath.stats.bayes.sampling import Chains, Sampling, libraries, sample
from gardenpath.stats.bayes.summary import summarise
from gardenpath.stats.design import Design
from gardenpath.stats.grid import At, reference_grid
from gardenpath.stats.kernels import Floats
from gardenpath.stats.marginal import Names, all_pairs, listed, own_weights
from gardenpath.stats.summary import Summary, left_out

LEVEL = 0.95


def fit_posterior(
    design: Design, priors: Mapping[str, str] | None, sampling: Sampling
) -> "Posterior":
    family, link = design.family.name, design.family.link.name
    if (family, link) not in (("gaussian", "identity"), ("binomial", "logit")):
        raise InputError(
            f"A Bayesian fit is Gaussian, or binomial with a logit link, and not {family} with "
            f"the link {link}. For reading times, fit the log-normal model: log(rt) ~ ..."
        )
    if design.weights is not None:
        raise InputError(
            "A Bayesian fit takes no weights, since lme4 and brms mean different things by them. "
            "Fit the rows one by one, or give binomial counts as cbind(successes, failures)."
        )
    return Posterior(sample(with_priors(design, priors), sampling))


class Posterior:
    """Estimates are posterior means, `se` is a posterior SD, and intervals are central."""

    def __init__(self, chains: Chains) -> None:
        self._chains, self.model, self._draws = chains, chains.density.model, chains.draws()
        self.design, self.sampling = self.model.design, chains.sampling
        self.gaussian, self.success = bool(self.model.sigma), self.design.success
        self.nobs, self.divergences = len(self.design.response), chains.divergences
        self.formula, self.priors = str(self.design.formula), self.model.table()
        self._spreads = intervals.spreads(self.model, self._draws)
        names = [p.name if p.kind == "b" else "b_Intercept" for p in self.model.fixed]
        self.draws = pd.DataFrame(
            np.column_stack([self._draws.beta, *(draws for *_, draws in self._spreads)]),
            pd.MultiIndex.from_product(
                [range(self.sampling.chains), range(self.sampling.draws)], names=["chain", "draw"]
            ),
            [*names, *(name for name, *_ in self._spreads)],
        )
        values = self.draws.to_numpy()
        self._mixing = diagnostics.mixing(values, self.sampling.chains)
        self.table = pd.DataFrame(intervals.described(values, LEVEL)).join(self._mixing)
        self.table.index = self.draws.columns.rename("parameter")
        self.problems = diagnostics.problems(self.table, self.divergences)
        beta = self._draws.beta.mean(axis=0)
        self._conflicts = diagnostics.conflicts(self.model, beta, self.table["estimate"])

    @property
    def converged(self) -> bool:
        return not self.problems

    @property
    def notes(self) -> list[str]:
        """What is wrong with the fit, and what it left out."""
        return [*self.problems, *self._conflicts, *left_out(self.design)]

    @property
    def fixed(self) -> pd.DataFrame:
        return intervals.coefficients(self.model, self._draws.beta, LEVEL).join(self._mixing)

    @property
    def params(self) -> pd.Series:
        return pd.Series(self._draws.beta.mean(axis=0), self.design.fixed.names)

    @property
    def bse(self) -> pd.Series:
        return pd.Series(self._draws.beta.std(axis=0, ddof=1), self.design.fixed.names)

    def conf_int(self, alpha: float = 0.05) -> pd.DataFrame:
        found = intervals.described(self._draws.beta, 1 - alpha)
        return pd.DataFrame({0: found["lower"], 1: found["upper"]}, self.design.fixed.names)

    def _components(self) -> list[dict[str, Any]]:
        rows = self.table.iloc[len(self.model.fixed) :].to_dict("records")
        return [
            {**labels, "sd_or_correlation": row["estimate"], **{str(k): row[k] for k in row}}
            for (_, labels, _), row in zip(self._spreads, rows, strict=True)
        ]

    @property
    def random(self) -> pd.DataFrame:
        labels = pd.DataFrame([labels for _, labels, _ in self._spreads])
        return labels.join(self.table.iloc[len(self.model.fixed) :].reset_index(drop=True))

    @property
    def random_effects(self) -> dict[str, pd.DataFrame]:
        """The posterior means, by grouping factor."""
        return {
            group.name: pd.DataFrame(
                draws.mean(axis=0), pd.Index(group.levels), group.columns.names
            )
            for group, draws in zip(self.design.groups, self._draws.effects, strict=True)
        }

    @cached_property
    def inference_data(self) -> Any:
        """ArviZ's object, with brms's names for the parameters."""
        shape = (self.sampling.chains, self.sampling.draws)
        posterior = {name: own.to_numpy().reshape(shape) for name, own in self.draws.items()}
        coords: dict[str, list[str]] = {}
        dims = {}
        for group, draws in zip(self.design.groups, self._draws.effects, strict=True):
            axes = {
                f"{group.name}__level": group.levels,
                f"{group.name}__term": group.columns.names,
            }
            posterior[f"r_{group.name}"] = draws.reshape(*shape, *draws.shape[1:])
            coords |= axes
            dims[f"r_{group.name}"] = list(axes)
        observed = {self.design.formula.response: self.design.response}
        data = libraries()[1].from_dict(posterior, observed_data=observed, coords=coords, dims=dims)
        data.add_groups(sample_stats=self._chains.statistics)
        return data

    def marginal_means(
        self, factors: Names, level: float = LEVEL, type: str = "link", at: At = None
    ) -> pd.DataFrame:
        """type="response" gives ms or probabilities. `reference` says what they average over."""
        return means.each_cell(self.model, self._draws.beta, listed(factors), level, type, at)

    def trends(
        self,
        covariate: str,
        by: Names = (),
        level: float = LEVEL,
        type: str = "link",
        at: At = None,
    ) -> pd.DataFrame:
        """The covariate's slope in each cell of `by`."""
        return means.each_cell(self.model, self._draws.beta, listed(by), level, type, at, covariate)

    def pairwise(
        self,
        factors: Names,
        by: Names = (),
        level: float = LEVEL,
        type: str = "link",
        at: At = None,
        trend: str | None = None,
    ) -> pd.DataFrame:
        """Every pair of cells within each level of `by`."""
        return self.contrast(factors, None, by, level, type, at, trend)

    def contrast(
        self,
        factors: Names,
        weights: Any,
        by: Names = (),
        level: float = LEVEL,
        type: str = "link",
        at: At = None,
        trend: str | None = None,
    ) -> pd.DataFrame:
        """Your own weighted sums of the means, as "(a + b)/2 - c"; with no weights, all pairs."""
        scheme = all_pairs if weights is None else own_weights(factors, weights)
        cells = listed(factors), listed(by)
        return means.compared(self.model, self._draws.beta, scheme, *cells, level, type, at, trend)

    def reference(self, factors: Names, at: At = None) -> str:
        return str(reference_grid(self.design, listed(factors), at))

    def bayes_factors(
        self, terms: Names, widths: Sequence[float] = evidence.WIDTHS
    ) -> pd.DataFrame:
        """For each term against the same model without it, with its prior's scale times each
        width. `mixed` is false unless the chains of both models mixed."""
        for term in listed(terms):  # refuse before any sampling
            evidence.coefficients_of(self.model, term)
        found = (evidence.bayes_factors(self._chains, term, widths) for term in listed(terms))
        tables = [table.assign(mixed=mixed and self.converged) for table, mixed in found]
        return pd.concat(tables, ignore_index=True)

    def replicates(self, source: str = "posterior", count: int = 100) -> Floats:
        """Responses simulated from the "prior" or the "posterior": `count` by the rows used."""
        rng = np.random.default_rng(self.sampling.seed)
        if choose(source, ("prior", "posterior"), "source") == "prior":
            draws = predictive.from_prior(self.model, count, rng)
        else:
            draws = predictive.from_posterior(self._draws, count)
        return np.array([predictive.replicate(self.model, draw, rng) for draw in draws])

    def predictive(self, count: int = 30) -> pd.DataFrame:
        """The table that `report.predictive.predictive_checks` draws."""
        sets = {source: self.replicates(source, count) for source in ("prior", "posterior")}
        return predictive.compared(self.model, sets)

    def to_dict(self) -> dict[str, Any]:
        return {
            "converged": self.converged,
            "problems": self.problems,
            "formula": self.formula,
            "bayes": True,
            "family": "gaussian" if self.gaussian else "binomial",
            "success": self.success,
            "n": self.nobs,
            "loglik": None,
            "singular": False,
            "chains": self.sampling.chains,
            "draws": self.sampling.draws,
            "seed": self.sampling.seed,
            "divergences": self.divergences,
            "priors": self.priors.to_dict("records"),
            "fixed": self.fixed.to_dict("records"),
            "random": self._components(),
            "missing": self.design.missing,
            "aliased": self.design.aliased,
        }

    def summary(self) -> Summary:
        spreads = self.table.iloc[len(self.model.fixed) :]
        return summarise(self._chains, self.fixed, spreads, [*self.problems, *self._conflicts])

    def __repr__(self) -> str:
        return str(self.summary())

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()
