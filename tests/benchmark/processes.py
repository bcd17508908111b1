"""Whole commands: start-up, memory, and a sweep on one core and on two."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from analyzer.cli.output import print_table
from tests.benchmark.engine import new_shoes

# A child's peak memory starts at its parent's, so a small process stands between us and it.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(status, time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def measure(*arguments, status=0, **environment):
    """The seconds and the peak megabytes of one bjswitch command."""
    command = [sys.executable, "-m", "analyzer", *map(str, arguments)]
    shown = subprocess.check_output(
        [sys.executable, "-c", _MEASURE, *command], env=os.environ | environment
    )
    ended, seconds, peak = map(float, shown.split())
    if ended != status:
        raise SystemExit(f"{' '.join(command)} ended with status {ended:.0f}.")
    return seconds, peak / (2**20 if sys.platform == "darwin" else 2**10)


def run_startup():
    with tempfile.TemporaryDirectory() as cache:
        results = {"rtp, first run": measure("rtp", BJSWITCH_CACHE_DIR=cache)}
    for command in (
        "--help",
        "rtp",
        "rtp --rules las-vegas",
        "hand 10,6 5,10 --up 9",
        "rtp --exact",
    ):
        _, *runs = (measure(*command.split()) for _ in range(4))
        results[command] = map(median, zip(*runs, strict=True))
    rows = [
        [name, f"{seconds:.2f} s", f"{peak:.0f} MB"] for name, (seconds, peak) in results.items()
    ]
    print_table(["Whole process", "Time", "Peak memory"], rows)


def run_sweep():
    results = {}
    with tempfile.TemporaryDirectory() as folder:
        shoes = Path(folder, "shoes.csv")
        for count, jobs in ((2, 1), (200, 1), (200, 2), (2000, 2)):
            shoes.write_text("\n".join(",".join(map(str, s.counts)) for s in new_shoes(count)))
            options = ("--shoes", shoes, "--out", Path(folder, "out.csv"), "--jobs", jobs)
            results[count, jobs] = measure("sweep", *options)
    rows = [
        [f"{count:,} shoes, --jobs {jobs}", f"{seconds:.1f} s", f"{peak:.0f} MB"]
        for (count, jobs), (seconds, peak) in results.items()
        if count > 2
    ]
    print_table(["Sweep of online", "Time", "Peak memory"], rows)
    print(f"Two cores are {results[200, 1][0] / results[200, 2][0]:.2f} times as fast as one.")
