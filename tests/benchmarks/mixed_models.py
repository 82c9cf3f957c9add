import json
import shutil
import subprocess
import time
import timeit
from functools import partial

import numpy as np
import pandas as pd

import gardenpath as gp
from benchmarks.timing import Row, seconds

# Each peer prints its best time for a fit with its tests.
LMERTEST = """suppressMessages(library(lmerTest))
a <- commandArgs(TRUE); d <- read.csv(a[1]); f <- as.formula(a[2]); reml <- a[3] == "False"
fit <- function() if (a[4] == "binomial") glmer(f, d, binomial) else lmer(f, d, REML = reml)
t <- c()
while (length(t) < 3 && sum(t) < 4) t <- c(t, system.time(coef(summary(fit())))[[3]])
cat(min(t))"""
MIXEDLM = """import re, sys, time, mixedlm, numpy, pandas
path, formula, ml, family = sys.argv[1:]
d = pandas.read_csv(path, keep_default_na=False)
apply = {"log": numpy.log, "scale": lambda x: (x - x.mean()) / x.std()}
apply["factor"] = lambda x: x.astype(str)
for function, column in re.findall(r"(\\w+)\\((\\w+)\\)", formula):
    d[function + column] = apply[function](d[column])
    formula = formula.replace(f"{function}({column})", function + column)
t = []
while len(t) < 3 and sum(t) < 4:
    start = time.perf_counter()
    if family == "binomial":
        mixedlm.glmer(formula, d, mixedlm.families.Binomial()).summary()
    else:
        mixedlm.lmer(formula, d, REML=ml == "False").summary()
    t.append(time.perf_counter() - start)
print(min(t))"""

# Prints the best CPU time for a fit with its tests, and its log-likelihood.
IN_R = """suppressMessages({{library(lme4); library({package})}})
d <- read.csv(commandArgs(TRUE)[1], stringsAsFactors = TRUE)
if ("{package}" == "ordinal") d$y <- factor(d$y)
t <- c()
while (length(t) < 3 && sum(t) < 4) t <- c(t, sum(system.time(summary(m <- {call}))[1:2]))
cat(min(t), format(logLik(m), digits = 12))"""
R_FAMILIES = {"gamma": 'Gamma("log")', "inverse-gaussian": 'inverse.gaussian("log")'}
SLOPES = "condition + (condition | subject) + (condition | item)"
INTERCEPTS = "condition + (1 | subject) + (1 | item)"


def family_cases(data):
    """Real times and ratings, and counts simulated from the same times."""
    times = pd.read_csv(data / "reference/lme4/disambiguation.csv")
    rng, slowness = np.random.default_rng(0), np.log(times["rt"] / times["rt"].median())
    times["count"] = rng.poisson(2 * np.exp(slowness))
    times["hits"] = rng.binomial(8, 1 / (1 + np.exp(-2 * slowness)))
    many = pd.read_csv(data / "reading/sap/npz-reading-times.csv")
    ratings = pd.read_csv(data / "reference/lme4/insteval.csv.gz", nrows=5000)
    return {
        "gamma, intercepts": (times, f"rt ~ {INTERCEPTS}", "gamma"),
        "gamma, slopes": (times, f"rt ~ {SLOPES}", "gamma"),
        "gamma, many readers": (many, f"rt ~ {INTERCEPTS}", "gamma"),
        "inverse Gaussian": (times, f"rt ~ {INTERCEPTS}", "inverse-gaussian"),
        "Poisson, simulated": (times, f"count ~ {INTERCEPTS}", "poisson"),
        "cbind, simulated": (times, f"cbind(hits, 8 - hits) ~ {INTERCEPTS}", "binomial"),
        "ordinal": (ratings, "y ~ service + (1 | s) + (1 | d)", "ordinal"),
    }


def r_peers(formula, family):
    if family == "ordinal":
        return {"clmm": ("ordinal", f"clmm({formula}, data = d)")}
    arguments = f"({formula}, d, family = {R_FAMILIES.get(family, family)})"
    return {"glmer": ("lme4", f"glmer{arguments}"), "glmmTMB": ("glmmTMB", f"glmmTMB{arguments}")}


def family_rows(options, scratch):
    for name, (table, formula, family) in family_cases(options.data).items():
        table.to_csv(scratch / "d.csv", index=False)
        fit, times, gaps = partial(gp.fit, table, formula, family=family), {}, []
        for peer, (package, call) in r_peers(formula, family).items():
            (scratch / "peer.R").write_text(IN_R.format(package=package, call=call))
            line = ["Rscript", scratch / "peer.R", scratch / "d.csv"]
            run = subprocess.run(line, capture_output=True, text=True)
            if run.returncode == 0:
                times[peer], loglik = map(float, run.stdout.split()[-2:])
                gaps.append(f"{fit().llf - loglik:+.3f} on {peer}")
        ours = timeit.repeat(lambda fit=fit: fit().pvalues, timer=time.process_time, number=1)
        note = f"{len(table):,} rows, CPU time; log-likelihood {', '.join(gaps)}"
        yield Row(f"fit, {name}", min(ours), times, note)


def fit_and_test(table, case):
    return gp.fit(table, case["formula"], case["ml"], case["family"]).pvalues


def rows(options, scratch):
    folder, peers, found = options.data / "reference/lme4", {}, []
    if shutil.which("Rscript"):
        (scratch / "peer.R").write_text(LMERTEST)
        peers["lmerTest"] = ["Rscript", scratch / "peer.R"]
    if options.mixedlm:
        peers["mixedlm"] = [options.mixedlm, "-c", MIXEDLM]
    for case in json.loads((folder / "cases.json").read_text()):
        table = pd.read_csv(folder / case["data"], keep_default_na=False)
        arguments = [folder / case["data"], case["formula"], str(case["ml"]), case["family"]]
        runs = {
            name: subprocess.run([*line, *arguments], capture_output=True, text=True)
            for name, line in peers.items()
        }
        times = {
            name: float(run.stdout.split()[-1]) for name, run in runs.items() if run.returncode == 0
        }
        row = Row(
            f"fit, {case['name']}",
            seconds(partial(fit_and_test, table, case)),
            times,
            f"{case['n']:,} rows",
            least_ratio=("mixedlm", 2) if case["n"] > 3000 else None,
        )
        found += [row] * (case["n"] > 3000)
        yield row
    means = (
        pd.DataFrame([{"ours": row.ours, **row.peers} for row in found])
        .dropna(axis=1)
        .apply(np.log)
        .mean()
        .apply(np.exp)
    )
    yield Row(
        f"fit, geometric mean of the {len(found)} above 3,000 rows",
        means.pop("ours"),
        means.to_dict(),
    )
    if shutil.which("Rscript"):
        yield from family_rows(options, scratch)
