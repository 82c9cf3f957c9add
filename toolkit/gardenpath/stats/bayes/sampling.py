"""Chains of nutpie's No-U-Turn sampler over either density."""

import sys
import warnings
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache
from numbers import Integral
from types import ModuleType
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from gardenpath.errors import InputError
from gardenpath.stats.bayes.binomial import BinomialDensity
from gardenpath.stats.bayes.collapsed import Draw
from gardenpath.stats.bayes.gaussian import GaussianDensity
from gardenpath.stats.bayes.priors import Model
from gardenpath.stats.kernels import Floats

Density = GaussianDensity | BinomialDensity
WARMUP = 250
ACCEPTANCE = (0.85, 0.98)  # the second is for a run in which the first diverged
MOST_VALUES = 250_000_000  # draws times parameters, which is 2 GB


@dataclass(frozen=True)
class Sampling:
    draws: int = 1000  # in each chain, after its warm-up
    chains: int = 4
    seed: int = 0

    def __post_init__(self) -> None:
        for name, least in ("draws", 10), ("chains", 2), ("seed", 0):
            if not isinstance(value := getattr(self, name), Integral) or int(value) < least:
                raise InputError(f"'{name}' is {value}. Give a whole number, {least} or more.")


@dataclass(frozen=True)
class Chains:
    density: Density
    sampling: Sampling
    acceptance: float
    positions: Floats  # chain after chain
    statistics: Any  # ArviZ's sample_stats

    @property
    def divergences(self) -> int:
        return int(self.statistics["diverging"].sum())

    def draws(self) -> Draw:
        rng = np.random.default_rng(self.sampling.seed)
        with one_thread():
            each = [self.density.draw(position, rng) for position in self.positions]
        return Draw(
            np.array([draw.beta for draw in each]),
            np.array([draw.entries for draw in each]),
            np.array([draw.sigma for draw in each]),
            [np.array(own) for own in zip(*(draw.effects for draw in each), strict=True)],
        )


_pools = cache(ThreadpoolController)


def one_thread() -> AbstractContextManager:
    """The matrices are small, and BLAS's threads would only wait for each other."""
    return _pools().limit(limits=1)


def libraries() -> tuple[ModuleType, ModuleType]:
    """nutpie and ArviZ."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", FutureWarning)  # ArviZ announces its next version
            import arviz
            import nutpie.compiled_pyfunc
    except ImportError as error:
        raise InputError(
            f"A Bayesian fit needs the extra [bayes], and {error.name} is missing. "
            'In gardenpath\'s folder, run: pip install ".[bayes]"'
        ) from None
    return nutpie, arviz


def sample(model: Model, sampling: Sampling) -> Chains:
    count = len(model.parameters) + sum(g.size * sum(g.blocks) for g in model.design.groups)
    if count * sampling.draws * sampling.chains > MOST_VALUES:
        raise InputError(
            f"{sampling.chains} chains of {sampling.draws:,} draws of {count:,} parameters are "
            f"past the limit of {MOST_VALUES:,} values. Ask for fewer draws."
        )
    density = GaussianDensity(model) if model.sigma else BinomialDensity(model)
    for acceptance in ACCEPTANCE:
        trace = _run(density, sampling, acceptance)
        positions = trace.posterior["position"].to_numpy().reshape(-1, density.size)
        chains = Chains(density, sampling, acceptance, positions, trace.sample_stats)
        if not chains.divergences:
            break
    return chains


def _run(density: Density, sampling: Sampling, acceptance: float) -> Any:
    nutpie = libraries()[0]

    def guarded(position: Floats) -> tuple[float, Floats]:
        """A step that overflows is a divergence, and the chain goes on."""
        try:
            with np.errstate(all="ignore"):
                return density(position)
        except np.linalg.LinAlgError:
            return -np.inf, np.zeros(density.size)

    if not np.isfinite(guarded(density.start(np.random.default_rng(0)))[0]):
        raise InputError(
            "The posterior overflows where the chains start. "
            "Give priors whose scales are nearer to those of the data."
        )
    compiled = nutpie.compiled_pyfunc.from_pyfunc(
        density.size,
        lambda: guarded,
        lambda *seeds: lambda position: {"position": position.copy()},
        [np.dtype(float)],
        [(density.size,)],
        ["position"],
        make_initial_point_fn=lambda seed: density.start(np.random.default_rng(seed)),
    )
    with one_thread():
        running = nutpie.sample(
            compiled,
            draws=sampling.draws,
            tune=WARMUP,
            chains=sampling.chains,
            cores=1,
            seed=sampling.seed,
            target_accept=acceptance,
            save_warmup=False,
            progress_bar=sys.stderr.isatty(),
            blocking=False,  # a blocking run would answer Ctrl-C with its unfinished chains
        )
        try:
            return running.wait()
        except KeyboardInterrupt:
            running.cancel()
            raise
