"""Run tasks here, on several cores, or on a Dask cluster. Results come back in order."""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from gardenpath.errors import InputError

T = TypeVar("T")
PATIENCE = 10  # seconds for a worker to join


def run_tasks(
    function: Callable[[Any], T],
    tasks: Sequence[Any],
    label: str,
    jobs: int = 1,
    scheduler: str | None = None,
    threads: bool = False,
) -> Iterator[T]:
    if jobs == 0 or jobs < -1:
        raise InputError(f"jobs is {jobs}. Give a number of cores, or -1 for all of them.")
    results: Iterable[T]
    if scheduler:
        results = _on_cluster(function, tasks, scheduler)
    elif jobs == 1 or len(tasks) == 1:
        results = map(function, tasks)
    else:
        from joblib import Parallel, delayed

        pool = Parallel(jobs, return_as="generator", prefer="threads" if threads else "processes")
        results = pool(delayed(function)(task) for task in tasks)
    if len(tasks) > 1 and sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            yield from bar.track(results, len(tasks), description=label)
    else:
        yield from results


def _on_cluster(function: Callable[[Any], T], tasks: Sequence[Any], address: str) -> Iterator[T]:
    """Dask reruns the tasks of a worker that dies. Only a few results wait in memory."""
    try:
        from dask.distributed import Client

        client = Client(address, timeout="10s", set_as_default=False)
    except ImportError:
        raise InputError("A scheduler needs Dask. Install the extra [cluster].") from None
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from None

    def need_workers() -> None:
        try:
            client.wait_for_workers(1, PATIENCE)
        except TimeoutError:
            raise InputError(
                f"The Dask scheduler at {address} has had no workers for {PATIENCE} seconds. "
                f"Start some with `dask worker {address}`, and run again once they have joined."
            ) from None

    def result(future: Any) -> T:
        """The last worker may leave at any time."""
        while not future.done():
            try:
                future.result(timeout=1)
            except TimeoutError:
                need_workers()
        return future.result()

    with client:
        need_workers()
        ahead = 4 * sum(client.nthreads().values())
        pending: deque[Any] = deque()
        for task in tasks:
            pending.append(client.submit(function, task, pure=False))
            if len(pending) > ahead:
                yield result(pending.popleft())
        while pending:
            yield result(pending.popleft())
