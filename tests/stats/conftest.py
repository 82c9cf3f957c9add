import json

import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def trials():
    """Simulated, with slopes by subject and by item."""
    rng = np.random.default_rng(3)
    s, i = np.divmod(np.arange(30 * 24), 24)
    table = pd.DataFrame(
        {
            "subject": s,
            "item": i,
            "x": rng.normal(size=len(s)),
            "word.length": rng.integers(2, 9, len(s)),
        }
    )
    table["a"] = np.array(["high", "Low", "mid"])[(s + i) % 3]
    table["b"] = np.array(["no", "yes"])[(s // 3 + i // 3) % 2]
    table["list"], table["trial no"] = s % 5, rng.integers(1, 60, len(s))
    slope = 0.3 + 0.3 * rng.normal(size=30)[s] + 0.25 * rng.normal(size=24)[i]
    eta = 0.7 * rng.normal(size=30)[s] + 0.5 * rng.normal(size=24)[i] + slope * table["x"]
    eta += (
        0.3 * (table["a"] == "mid")
        + (table["b"] == "yes") * 0.5 * rng.normal(size=30)[s]
        + 0.5 * rng.normal(size=5)[s % 5]
    )
    table["y"] = eta + rng.normal(size=len(s))
    table["rt"], table["hit"] = (
        np.exp(6 + 0.2 * table["y"]),
        (eta + rng.logistic(size=len(s)) > 0) * 1,
    )
    return table.sample(frac=0.9, random_state=0).reset_index(drop=True)


@pytest.fixture(scope="session")
def responses(trials):
    """The same simulated trials, with a response for each family."""
    rng, size = np.random.default_rng(5), len(trials)
    signal = trials["y"].to_numpy()
    tries = rng.integers(1, 9, size)
    hits = rng.binomial(tries, 1 / (1 + np.exp(-0.7 * signal)))
    rating = np.digitize(signal + 0.6 * rng.normal(size=size), [-1.5, -0.2, 0.6, 2]) + 1
    return trials.assign(
        w=rng.integers(1, 4, size),
        exposure=tries / 2,
        count=rng.poisson(tries / 2 * np.exp(0.3 + 0.3 * signal)),
        tries=tries,
        hits=hits,
        share=hits / tries,
        rating=rating,
        verdict=np.array(["awful", "poor", "fair", "good", "best"])[rating - 1],
    )


@pytest.fixture(scope="session")
def from_r(r, responses, tmp_path_factory):
    """The value of each named R expression, from one R process. The table is `d`."""

    def run(expressions, packages=(), setup=""):
        folder = tmp_path_factory.mktemp("r")
        responses.to_csv(folder / "d.csv", index=False)
        lines = [
            f"if (!require({name}, quietly = TRUE)) quit(status = 77)"
            for name in ("lmerTest", "emmeans", *packages)
        ]
        lines += [
            'd <- read.csv("d.csv", check.names = FALSE)',
            'd$a <- factor(d$a, c("high", "Low", "mid"))',
            'emm_options(lmer.df = "satterthwaite"); out <- list()',
            'L <- function(f) eval(bquote(lmer(.(f), d, control = lmerControl("bobyqa"))))',
            setup,
            *(f"out[[{json.dumps(name)}]] <- {code}" for name, code in expressions.items()),
            'writeLines(jsonlite::toJSON(out, digits = NA, auto_unbox = TRUE), "out.json")',
        ]
        (folder / "s.R").write_text("\n".join(lines))
        done = r('source("s.R")', folder)
        if done.returncode == 77:
            pytest.skip(f"R lacks one of {', '.join(packages)}")
        assert done.returncode == 0, done.stderr
        return json.loads((folder / "out.json").read_text())

    return run
