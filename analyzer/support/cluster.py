"""Running tasks here or on a Dask cluster, with the same results."""

from collections.abc import Callable, Iterable, Iterator
from importlib.util import find_spec
from typing import TypeVar

from analyzer.support.errors import ClusterError
from analyzer.support.parallel import in_threads

Task = TypeVar("Task")
Result = TypeVar("Result")


def spread(
    work: Callable[[Task], Result], tasks: Iterable[Task], jobs: int | None, scheduler: str | None
) -> Iterator[Result]:
    """`map`, in order: on threads, or on the cluster at `scheduler`, where all must pickle."""
    if scheduler is None:
        return in_threads(work, tasks, jobs)
    if not find_spec("distributed"):
        raise ClusterError(
            "A scheduler needs Dask, which is not installed. "
            'In the bjswitch folder, run: pip install ".[dask]"'
        )
    from analyzer.support.dask_backend import on_cluster

    return on_cluster(work, tasks, scheduler)
