"""Spreading work with joblib, and reporting its progress."""

import os
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from analyzer.support.errors import InputError

Task = TypeVar("Task")
Result = TypeVar("Result")

Progress = Callable[[str, float], None]
"""Told the name of a step and the share of it that is done, from 0 to 1."""

MAX_JOBS = 1024


def no_progress(step: str, done: float) -> None:
    """The `Progress` of a caller who does not want to know."""


def job_count(jobs: int | None) -> int:
    """How many threads to use; None, or joblib's -1, means one a core."""
    if jobs is None or jobs == -1:
        usable = getattr(os, "sched_getaffinity", None)
        return len(usable(0)) if usable else os.cpu_count() or 1
    if not isinstance(jobs, int) or not 1 <= jobs <= MAX_JOBS:
        raise InputError(f"jobs is {jobs!r}. Give 1 to {MAX_JOBS}, or leave it out for every core.")
    return jobs


def in_threads(
    work: Callable[[Task], Result], tasks: Iterable[Task], jobs: int | None
) -> Iterator[Result]:
    """`map` on threads, in order, for work that releases the GIL."""
    count = job_count(jobs)
    if count == 1:
        return map(work, tasks)
    from joblib import Parallel, delayed

    spread = Parallel(n_jobs=count, backend="threading", return_as="generator")
    return spread(delayed(work)(task) for task in tasks)
