import os
import signal
import time

import pandas as pd
import pytest

import gardenpath as gp
from gardenpath import parallel
from gardenpath.predictors import predict
from gardenpath.stimuli import read_stimuli

distributed = pytest.importorskip("dask.distributed")


@pytest.fixture(scope="module")
def cluster():
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, dashboard_address=None, host="127.0.0.1"
    ) as running:
        yield running


def test_power_and_the_bootstrap_are_the_same_on_a_cluster(cluster):
    rows = [(s, x, (s * 5) % 7 + x + (s * x * 3) % 4) for s in range(10) for x in range(4)]
    fit = gp.fit(pd.DataFrame(rows, columns=["subject", "x", "y"]), "y ~ x + (1 | subject)")
    for run in (
        lambda **k: fit.bootstrap(60, **k),
        lambda **k: gp.power(fit, subjects=[6], effect=0.3, simulations=60, **k),
    ):
        pd.testing.assert_frame_equal(run(scheduler=cluster.scheduler_address), run())


def test_predictions_survive_a_worker_that_is_killed(cluster, root, monkeypatch):
    monkeypatch.setattr(predict, "BATCH_CHARACTERS", 100)
    stimuli = read_stimuli(root / "stimuli/reduced-relatives.csv")
    job = predict.make_job(stimuli)
    parts = predict.predict_batches(stimuli, job, scheduler=cluster.scheduler_address)
    first = next(parts)
    os.kill(cluster.workers[0].pid, signal.SIGKILL)
    pd.testing.assert_frame_equal(
        pd.concat([first, *parts]),
        pd.concat(predict.predict_batches(stimuli, job)),
        check_exact=True,
    )


def test_a_cluster_says_so_when_its_last_worker_has_left_or_none_came(monkeypatch):
    monkeypatch.setattr(parallel, "PATIENCE", 1)
    here = {"processes": False, "protocol": "tcp", "host": "127.0.0.1"}
    here["dashboard_address"] = "127.0.0.1:0"
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **here) as small:
        running, later = (
            parallel.run_tasks(abs, range(20), "", scheduler=small.scheduler_address)
            for _ in range(2)
        )
        assert next(running) == 0
        small.scale(0)
        while small.scheduler.workers:
            time.sleep(0.01)
        for results in (running, later):
            with pytest.raises(gp.InputError, match="has had no workers"):
                list(results)
