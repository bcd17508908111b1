"""Driving the `strategy` program of Eric Farmer's analyzer, which the user has built."""

import os
import pty
import re
import subprocess
import tempfile
import time
from pathlib import Path


def run_farmer(program, counts, *, resplit):
    """The ev of `classic` without insurance, and the seconds between its two prompts.

    That leaves out its start-up and its report. A terminal keeps its prompts unbuffered.
    """
    # Hit soft 17; double any total, soft hands, two cards only, after a split; resplit, not aces;
    # CDP1; no surrender; 3:2.
    rules = f"y y y n y {'y n' if resplit else 'n'} n y n"
    ours, theirs = pty.openpty()
    with tempfile.TemporaryDirectory() as folder, open(ours, "r+b", buffering=0) as terminal:
        peer = subprocess.Popen([Path(program).resolve()], stdin=theirs, stdout=theirs, cwd=folder)
        os.close(theirs)

        def answer(text, prompt):
            terminal.write(f"{text}\n".encode())
            shown = b""
            while prompt not in shown:
                shown += terminal.read(4096)

        try:
            answer(f"0 {' '.join(map(str, counts))} {rules}", b"payoff")
            start = time.perf_counter()
            answer("1.5", b"filename")
            seconds = time.perf_counter() - start
            answer("out.txt", b"to exit")
        finally:
            peer.kill()
            peer.wait()
        report = Path(folder, "out.txt").read_text()
    return float(re.search(r"Total \|\s+(\S+)", report)[1]) / 100, seconds
