"""CPU seconds for 1,000 effective draws of the slowest fixed effect, beside brms and Bambi.

Warm-up counts and compilation does not. Everyone has the same priors, on one core.
"""

import json
import shutil
import subprocess
import time

import pandas as pd

import gardenpath as gp
from benchmarks.timing import Row

# Each peer reads a case as JSON, and prints its CPU seconds and its smallest bulk ESS.
BRMS = """suppressMessages(library(brms))
if (!dir.exists(system.file("include", package = "BH")))
  rstan::rstan_options(boost_lib = "/usr/include")
case <- jsonlite::fromJSON(commandArgs(TRUE))
priors <- Reduce(c, Map(function(p, k) set_prior(p, class = k), case$priors, names(case$priors)))
empty <- brm(as.formula(case$formula), read.csv(case$data), case$family, priors, chains = 0)
took <- system.time(fit <- rstan::sampling(
  empty$fit@stanmodel, standata(empty), chains = case$chains, cores = 1, seed = 1, refresh = 0,
  iter = 2 * case$draws, warmup = case$draws, pars = c("b", "b_Intercept")))
ess <- apply(rstan::extract(fit, c("b", "b_Intercept"), permuted = FALSE), 3, posterior::ess_bulk)
cat("\\n", took[[1]] + took[[2]], min(ess))"""
BAMBI = """import json, re, sys, time, arviz, bambi, nutpie, pandas
from numpy import log
case = json.loads(sys.argv[1])
given = {k: [float(n) for n in re.findall(r"[\\d.]+", p)] for k, p in case["priors"].items()}
normal = lambda k: bambi.Prior("Normal", mu=given[k][0], sigma=given[k][1])
half = lambda k: bambi.Prior("HalfNormal", sigma=given[k][1])
priors = {"Intercept": normal("Intercept"), "common": normal("b")}
priors["group_specific"] = bambi.Prior("Normal", mu=0, sigma=half("sd"))
priors |= {"sigma": half("sigma")} if "sigma" in given else {}
data = pandas.read_csv(case["data"]).astype({"subject": str, "item": str})
model = bambi.Model(case["formula"].replace("factor(", "C("), data, case["family"], priors)
model.build()
compiled = nutpie.compile_pymc_model(model.backend.model)
start = time.process_time()
trace = nutpie.sample(compiled, draws=case["draws"], tune=min(case["draws"], 400),
                      chains=case["chains"], cores=1, seed=1, progress_bar=False)
took = time.process_time() - start
terms = model.components["mu" if "sigma" in given else "p"].common_terms
ess = arviz.ess(trace.posterior[["Intercept", *terms]])
print(took, min(float(ess[name].min()) for name in ess.data_vars))"""


def cases(data):
    """`chains` and `draws` are the peers'. Their full run of many-readers takes too long."""
    folder = data / "reference"
    found = {c["name"]: c for c in json.loads((folder / "brms/cases.json").read_text())}
    large = next(
        c
        for c in json.loads((folder / "lme4/cases.json").read_text())
        if c["name"] == "many-readers"
    )
    found["many-readers"] = large | {"priors": found["maximal"]["priors"]}
    for name, chains, draws in (
        ("accuracy", 4, 1000),
        ("maximal", 4, 1000),
        ("many-readers", 1, 200),
    ):
        case = {key: found[name][key] for key in ("name", "formula", "family", "priors")}
        path = (folder / "lme4" / found[name]["data"]).resolve()
        yield case | {"data": str(path), "chains": chains, "draws": draws}


def ours(case):
    table = pd.read_csv(case["data"])
    family = "binomial" if case["family"] == "bernoulli" else case["family"]
    model = {"family": family, "bayes": True, "priors": case["priors"]}
    gp.fit(table.head(500), case["formula"], **model, draws=10, chains=2)  # to compile
    start = time.process_time()
    ess = gp.fit(table, case["formula"], **model).fixed["ess"].min()
    return time.process_time() - start, ess


def peer(line, case):
    run = subprocess.run([*line, json.dumps(case)], capture_output=True, text=True)
    return tuple(map(float, run.stdout.split()[-2:])) if run.returncode == 0 else None


def rows(options, scratch):
    peers = {}
    if shutil.which("Rscript"):
        (scratch / "brms.R").write_text(BRMS)
        peers["brms"] = ["Rscript", scratch / "brms.R"]
    if options.bambi:
        peers["Bambi"] = [options.bambi, "-c", BAMBI]
    for case in cases(options.data):
        runs = {"gardenpath": ours(case)} | {name: peer(line, case) for name, line in peers.items()}
        runs = {name: run for name, run in runs.items() if run}
        costs = {name: 1000 * took / ess for name, (took, ess) in runs.items()}
        note = "; ".join(f"{name} {ess:.0f} in {took:.1f} s" for name, (took, ess) in runs.items())
        yield Row(f"1,000 effective draws, {case['name']}", costs.pop("gardenpath"), costs, note)
