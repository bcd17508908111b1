"""Driving the `strategy` program of Eric Farmer's analyzer, which the user has built."""

import re
import tempfile
import time
from pathlib import Path
from subprocess import PIPE, Popen


def run_farmer(program, counts, *, resplit):
    """The ev of `classic` without insurance, and the seconds that the analysis took.

    The clock runs from our last answer to the end of its progress display. That leaves out its
    start-up, its report, and a second analysis that it goes on to make.
    """
    # Hit soft 17; double any total, soft hands, two cards only, after a split; resplit, not aces;
    # CDP1; no surrender.
    rules = f"y y y n y {'y n' if resplit else 'n'} n y n"
    unbuffered = ["stdbuf", "-o0", Path(program).resolve()]
    with (
        tempfile.TemporaryDirectory() as folder,
        Popen(unbuffered, stdin=PIPE, stdout=PIPE, bufsize=0, cwd=folder) as peer,
    ):

        def answer(text, until):
            peer.stdin.write(f"{text}\n".encode())
            shown = b""
            while until not in shown:
                if not (more := peer.stdout.read(4096)):
                    raise SystemExit(f"{program} is not Farmer's `strategy` program.")
                shown += more

        try:
            answer(f"0 {' '.join(map(str, counts))} {rules}", b"payoff")
            start = time.perf_counter()
            answer("1.5", b"100%")
            seconds = time.perf_counter() - start
            answer("out.txt", b"to exit")
        finally:
            peer.kill()
        report = Path(folder, "out.txt").read_text()
    return float(re.search(r"Total \|\s+(\S+)", report)[1]) / 100, seconds
