"""The benchmark: python -m tests.benchmark [PART ...] [--peer PATH] [--hhoppe PATH]"""

import argparse
import os
from pathlib import Path

# One core means one core, in the libraries too.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def main():
    from tests.benchmark import audit, engine, processes, simulation

    parts = {
        "engine": lambda: engine.run(options.peer),
        "startup": processes.run_startup,
        "sweep": processes.run_sweep,
        "simulation": lambda: simulation.run(options.hhoppe),
        "documents": processes.run_documents,
        "audit": audit.run,
    }
    parser = argparse.ArgumentParser(prog="python -m tests.benchmark")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; all by default")
    parser.add_argument(
        "--peer", type=Path, help="the built `strategy` program of Farmer's analyzer"
    )
    parser.add_argument("--hhoppe", type=Path, help="a checkout of hhoppe/blackjack")
    options = parser.parse_args()
    for unknown in set(options.parts) - set(parts):
        parser.error(f"there is no part '{unknown}'; choose from {', '.join(parts)}")
    for path in filter(None, (options.peer, options.hhoppe)):
        if not path.exists():
            parser.error(f"{path} does not exist; give the path of the built peer")
    for name in options.parts or parts:
        parts[name]()
        print(flush=True)


if __name__ == "__main__":
    main()
