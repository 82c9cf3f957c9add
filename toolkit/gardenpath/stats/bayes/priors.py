"""A model's parameters under brms's names, each with its prior."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from gardenpath.errors import InputError, suggestion
from gardenpath.stats.bayes.distributions import COEFFICIENTS, SPREADS, Prior, parse_prior
from gardenpath.stats.design import Design, Group
from gardenpath.stats.kernels import Floats

ALLOWED = {
    "Intercept": COEFFICIENTS,
    "b": COEFFICIENTS,
    "sd": SPREADS,
    "sigma": SPREADS,
    "cor": ("lkj",),
}
ABSENT = {
    "Intercept": "intercept",
    "b": "fixed effect besides the intercept",
    "sd": "random effects",
    "sigma": "residual SD",
    "cor": "correlated random effects",
}
BRMS_LETTERS = str.maketrans(
    dict.fromkeys(" ()[],\"'?`", "")
    | {"+": "P", "-": "M", "*": "MU", "/": "D", "^": "E", "=": "EQ"}
)
WIDTH = 2.5  # of a default prior on a coefficient, in SDs of the response for each of its column


def brms_names(names: list[str]) -> list[str]:
    """Names that brms would confuse stay as they are."""
    short = [name.translate(BRMS_LETTERS) for name in names]
    counts = Counter(short)
    return [new if counts[new] == 1 else old for old, new in zip(names, short, strict=True)]


@dataclass(frozen=True)
class Parameter:
    kind: str  # brms's class
    prior: Prior
    group: str = ""
    coefficient: str = ""
    stated: str = ""  # the key that gave the prior; none for a default

    @property
    def keys(self) -> list[str]:
        """What a prior on it may be given under, from the widest to its own name."""
        keys = [self.kind]
        if self.group:
            keys.append(f"{self.kind}_{self.group}")
        if self.coefficient:
            keys.append(f"{keys[-1]}{'__' if self.group else '_'}{self.coefficient}")
        return keys

    @property
    def name(self) -> str:
        return self.keys[-1]


@dataclass(frozen=True)
class Model:
    """A design and its priors. As in brms, the intercept's prior is at the predictors' means."""

    design: Design
    fixed: tuple[Parameter, ...]
    sds: tuple[tuple[Parameter, ...], ...]  # by grouping factor, then effect
    correlations: tuple[Parameter | None, ...]  # by grouping factor
    sigma: Parameter | None  # None in a binomial model

    @property
    def parameters(self) -> list[Parameter]:
        sds = (sd for own in self.sds for sd in own)
        return list(filter(None, [*self.fixed, *sds, *self.correlations, self.sigma]))

    @cached_property
    def centring(self) -> Floats:
        """Takes the coefficients of `x` to those of the design."""
        columns = self.design.fixed
        centring, intercept = np.eye(len(self.fixed)), columns.of(())
        centring[np.ix_(intercept, ~intercept)] = -columns.values[:, ~intercept].mean(axis=0)
        return centring

    @cached_property
    def x(self) -> Floats:
        return self.design.fixed.values @ self.centring

    @cached_property
    def students(self) -> Floats:
        """Three rows: the df, location and scale of each coefficient's prior."""
        return np.array([own.prior.student for own in self.fixed]).reshape(-1, 3).T

    def without(self, tested: Iterable[int]) -> "Model":
        """The null model, in which these coefficients are 0."""
        fixed = list(self.fixed)
        for at in tested:
            df = fixed[at].prior.student[0]
            fixed[at] = replace(fixed[at], prior=Prior("student_t", (df, 0, 0)))
        return replace(self, fixed=tuple(fixed))

    def table(self) -> pd.DataFrame:
        """A stated prior once, and a default for each parameter that has one."""
        rows = [(p.stated or p.name, str(p.prior), not p.stated) for p in self.parameters]
        return pd.DataFrame(dict.fromkeys(rows).keys(), columns=["parameter", "prior", "default"])


def stated(options: Iterable[str]) -> dict[str, str]:
    """Priors from the command line, each as "b=normal(0, 0.1)"."""
    priors: dict[str, str] = {}
    for option in options:
        key, equals, prior = (part.strip() for part in option.rpartition("="))
        if not (key and equals) or "(" in key and key.count("(") != key.count(")"):
            raise InputError(f"Cannot read the prior '{option}'. Write it as \"b=normal(0, 0.1)\".")
        if priors.setdefault(key, prior) != prior:
            raise InputError(f"There are two priors on {key}. Keep one.")
    return priors


def with_priors(design: Design, priors: Mapping[str, str] | None) -> Model:
    if not isinstance(priors, Mapping | None):
        raise InputError('Priors are a dictionary, as in {"b": "normal(0, 0.1)"}.')
    model = _defaults(design)
    if not model.parameters:
        raise InputError(f"'{design.formula}' has nothing to estimate. Add a term.")
    known = {key: own for own in model.parameters for key in own.keys}
    given = {}
    for written, text in (priors or {}).items():
        key = written if written in known else str(written).translate(BRMS_LETTERS)
        if key in ABSENT and key not in known:
            raise InputError(f"There is a prior on {key}, and no {ABSENT[key]}. Leave it out.")
        if key not in known:
            raise InputError(f"There is no '{written}' to put a prior on. {suggestion(key, known)}")
        given[key] = parse_prior(text, key, ALLOWED[known[key].kind], known[key].prior)

    def narrowest(own: Parameter) -> Parameter:
        keys = [key for key in own.keys if key in given]
        return replace(own, prior=given[keys[-1]], stated=keys[-1]) if keys else own

    return Model(
        design,
        tuple(map(narrowest, model.fixed)),
        tuple(tuple(map(narrowest, own)) for own in model.sds),
        tuple(own and narrowest(own) for own in model.correlations),
        model.sigma and narrowest(model.sigma),
    )


def _defaults(design: Design) -> Model:
    """Weakly informative in any units, since they are scaled by the data's spread."""
    gaussian, response = design.family.name == "gaussian", design.response - design.offset
    middle, spread = (response.mean(), response.std() or 1.0) if gaussian else (0.0, 1.0)
    columns, fixed = design.fixed, []
    centred = columns.of(()).any()
    for name, term, column in zip(
        brms_names(columns.names), columns.terms, columns.values.T, strict=True
    ):
        if not term:
            location = round(float(middle), 1 - int(np.floor(np.log10(spread))))
            prior = Prior("normal", (location, _rounded(WIDTH * spread)))
            fixed.append(Parameter("Intercept", prior))
            continue
        # With no intercept, the coefficients have to carry the mean as well.
        ratio = spread / column.std() if centred else np.hypot(middle, spread) / _size(column)
        fixed.append(Parameter("b", Prior("normal", (0, _rounded(WIDTH * ratio))), "", name))
    return Model(
        design,
        tuple(fixed),
        tuple(_default_sds(group, spread) for group in design.groups),
        tuple(
            Parameter("cor", Prior("lkj", (2,)), group.name) if max(group.blocks) > 1 else None
            for group in design.groups
        ),
        Parameter("sigma", _half_student(spread)) if gaussian else None,
    )


def _default_sds(group: Group, spread: float) -> tuple[Parameter, ...]:
    return tuple(
        Parameter("sd", _half_student(spread / _size(column)), group.name, name)
        for name, column in zip(
            brms_names(group.columns.names), group.columns.values.T, strict=True
        )
    )


def _half_student(scale: float) -> Prior:
    return Prior("student_t", (3, 0, _rounded(scale)))


def _size(column: Floats) -> float:
    return float(np.sqrt(np.mean(column**2))) or 1.0


def _rounded(value: float) -> float:
    """So that the prior that is printed is the one that is used."""
    return float(f"{value:.2g}")
