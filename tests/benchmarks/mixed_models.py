import json
import shutil
import subprocess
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
