"""Simulation-based calibration of the Bayesian fits, at a size that the tests cannot afford."""

import time

from benchmarks.timing import Row
from stats.bayes.calibration import ranks, uniformity

SIMULATIONS = 150


def rows(options, scratch):
    for family in "binomial", "gaussian":
        start = time.process_time()
        table = ranks(family, SIMULATIONS, seed=1)
        p, covered = uniformity(table), ((table - 0.5).abs() < 0.45).to_numpy().mean()
        note = f"smallest of {len(p)} p values {p.min():.3f}; 90% intervals cover {covered:.1%}"
        task = f"calibration, {SIMULATIONS} simulated {family} data sets"
        yield Row(task, time.process_time() - start, note=note)
