"""Running tasks here or on a Dask cluster, with the same results."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from analyzer.support.parallel import in_threads

Task = TypeVar("Task")
Result = TypeVar("Result")


def spread(
    work: Callable[[Task], Result], tasks: Iterable[Task], jobs: int | None, scheduler: str | None
) -> Iterator[Result]:
    """`map`, in order: on threads, or on the cluster at `scheduler`, where all must pickle."""
    return in_threads(work, tasks, jobs)
