"""What the ranking loses when the start of the incident has to be searched for.

python -m benchmarks.onset CASES [--all]
"""

import argparse
from pathlib import Path

import numpy as np

import rootward
from benchmarks.cases import Case, large_enough, read_sets, top
from benchmarks.markdown import cells


def score(cases: list[Case], searched: list[Case]) -> list[float]:
    """Top-1 with the start given and searched, the usual miss in rows, and false `found`."""
    ranks, misses = [], []
    for case in searched:
        given, found = (
            rootward.analyze(case.table, outcome=case.outcome, incident_start=start)
            for start in (case.start, None)
        )
        ranks.append([case.rank_of_root([r.service for r in v.ranking]) for v in (given, found)])
        if found.onset is not None:
            misses.append(abs(np.searchsorted(case.table["time"], found.onset) - case.normal_rows))
    healthy = [
        rootward.analyze(case.table[: case.normal_rows], outcome=case.outcome, incident_start=None)
        for case in cases
    ]
    return [
        *(top(column)[0] for column in np.transpose(ranks)),
        np.mean([verdict.status == "found" for verdict in healthy]),
        np.median(misses or np.nan),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--all", action="store_true", help="also where the outcome doesn't move")
    arguments = parser.parse_args()
    print("| Set | Cases | Top-1, given | Top-1, searched | `found` on normal rows | Rows off |")
    print("|---|---|---|---|---|---|")
    scores = []
    for name, cases in large_enough(read_sets(arguments.cases)).items():
        if searched := [case for case in cases if arguments.all or case.outcome_moves()]:
            *shares, off = score(cases, searched)
            scores.append(shares)
            print(f"| {name} | {len(searched)} | {cells(shares)} | {off:g} |", flush=True)
    print(f"| mean | | {cells(np.mean(scores, axis=0))} | |")


if __name__ == "__main__":
    main()
