"""Refits the shipped weights to a folder of labelled cases and to the simulator.

python -m benchmarks.refit CASES [--out FILE] [--cache FILE]
"""

import argparse
from importlib.resources import files
from pathlib import Path

from benchmarks.cases import read_sets
from benchmarks.training import examples_from, fitted_without


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", type=Path)
    parser.add_argument("--out", type=Path, default=files("rootward.diagnose") / "weights.json")
    parser.add_argument("--cache", type=Path, help="keeps the analysed incidents for another run")
    arguments = parser.parse_args()
    weights = fitted_without(examples_from(read_sets(arguments.cases), arguments.cache))
    arguments.out.write_bytes(weights.to_json())
    print(weights.to_json().decode(), end="")


if __name__ == "__main__":
    main()
