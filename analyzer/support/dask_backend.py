"""joblib's Dask backend, made to fail with a message where it would hang or run locally."""

import logging
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import closing
from functools import partial
from typing import Any, TypeVar

import dask
from distributed import Client, KilledWorker
from joblib import Parallel, delayed
from joblib._dask import DaskDistributedBackend

from analyzer.support.errors import ClusterError
from analyzer.version import __version__

Task = TypeVar("Task")
Result = TypeVar("Result")

_CONNECT_SECONDS = 2
_WORKER_SECONDS = 20
_ASK_VERSION = "__import__('analyzer').__version__"


def on_cluster(
    work: Callable[[Task], Result], tasks: Iterable[Task], address: str
) -> Iterator[Result]:
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    with _connect(address) as client:
        _check_workers(client, address)
        run = Parallel(n_jobs=-1, backend=_Backend(client=client), return_as="generator")
        # joblib would scatter a large argument to one worker, and lose it if that one died.
        calls = (delayed(partial(work, task))() for task in tasks)
        with closing(run(calls)) as results:
            yield from results


class _Backend(DaskDistributedBackend):  # type: ignore[misc]
    def effective_n_jobs(self, n_jobs: int) -> int:
        # Given one job, joblib runs it in this process.
        return max(2, super().effective_n_jobs(n_jobs))

    def submit(self, func: Any, callback: Any = None) -> Any:
        def report(done: Future[Any]) -> None:
            # joblib's backend never calls back for a task that Dask itself gave up on.
            if failure := done.exception():
                callback(failure)

        future = super().submit(func, callback)
        future.add_done_callback(report)
        return future

    def retrieve_result_callback(self, out: Any) -> Any:
        if isinstance(out, KilledWorker):
            raise ClusterError("Workers keep dying on one task. Check their logs and memory.")
        if isinstance(out, CancelledError | OSError):
            raise ClusterError("The scheduler went away. Start it, and run the command again.")
        if isinstance(out, BaseException):
            raise out
        return super().retrieve_result_callback(out)


def _connect(address: str) -> Any:
    if not address.strip():
        raise ClusterError("The scheduler's address is empty. Give one such as tcp://HOST:8786.")
    try:
        with dask.config.set({"distributed.comm.timeouts.connect": f"{_CONNECT_SECONDS}s"}):
            return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    # Each transport and address parser has errors of its own.
    except Exception as error:
        raise ClusterError(
            f"Cannot reach a Dask scheduler at {address} ({error or 'no answer'}). Start one "
            "with `dask scheduler`, and give the address that it prints, such as tcp://HOST:8786."
        ) from error


def _check_workers(client: Any, address: str) -> None:
    try:
        client.wait_for_workers(1, timeout=_WORKER_SECONDS)
    except TimeoutError:
        raise ClusterError(
            f"The scheduler has no workers. Start some with `dask worker {address}`."
        ) from None
    # A built-in is the one kind of function that a worker without this package can be sent.
    for worker, found in client.run(eval, _ASK_VERSION, {}, on_error="return").items():
        if found != __version__ and not isinstance(found, OSError):
            raise ClusterError(
                f"The worker {worker} does not have bjswitch {__version__} (it says: {found}). "
                "Install the same version on every worker."
            )
