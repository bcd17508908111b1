"""One up card to a thread. Each sums alone, so the number of threads cannot change a result."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from math import fsum
from threading import Event, Lock
from time import monotonic
from typing import TypeVar

from analyzer.engine.risk.play import Case, Play
from analyzer.support.parallel import Progress, in_threads

Result = TypeVar("Result")
Job = tuple[Case, float]
"""A case, and an estimate of its work."""

_SECONDS_BETWEEN_REPORTS = 0.1


class Worker:
    """One up card's cases, to be gone through once, and the dealer to pair their endings with."""

    def __init__(
        self, play: Play, up: int, jobs: Sequence[Job], report: Callable[[], None]
    ) -> None:
        self.up, self.done = up, 0.0
        self.pairing = play.pairing(up, self._pause)
        self._jobs, self._report = jobs, report
        self._finished = self._current = 0.0

    def __iter__(self) -> Iterator[Case]:
        for case, self._current in self._jobs:
            yield case
            self._pause(1)
            self._finished += self._current

    def _pause(self, share: float) -> None:
        self.done = max(self.done, self._finished + share * self._current)
        self._report()


def by_up_card(
    play: Play,
    jobs: Sequence[Sequence[Job]],
    work: Callable[[Worker], Result],
    step: str,
    progress: Progress,
) -> list[Result]:
    """`work` on each up card's jobs, the longest first. An interrupt stops every thread."""
    sizes = [fsum(size for _, size in each) for each in jobs]
    done, whole = [0.0] * len(jobs), fsum(sizes) or 1.0
    stopped, lock, reported_at = Event(), Lock(), monotonic()

    def run(up: int) -> Result:
        def report() -> None:
            nonlocal reported_at
            if stopped.is_set():
                raise CancelledError
            done[up] = worker.done
            with lock:
                if monotonic() - reported_at > _SECONDS_BETWEEN_REPORTS:
                    reported_at = monotonic()
                    progress(step, min(sum(done) / whole, 1.0))

        worker = Worker(play, up, jobs[up], report)
        try:
            return work(worker)
        finally:
            del worker.pairing  # Its table is large, and in a cycle that is collected late.

    progress(step, 0.0)
    try:
        longest_first = sorted(range(len(jobs)), key=lambda up: -sizes[up])
        results = dict(zip(longest_first, in_threads(run, longest_first, play.jobs), strict=True))
    finally:
        stopped.set()
    return [results[up] for up in sorted(results)]
