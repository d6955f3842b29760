"""Rootward beside its peers on labelled incidents: accuracy, honesty and CPU time.

python -m benchmarks.accuracy CASES [--peers BARO KS] [--plot FILE]

The peers need benchmarks/peers.txt; see docs/benchmarks.md.
"""

import argparse
import random
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import rootward
from benchmarks.cases import Case, large_enough, read_sets, top
from benchmarks.markdown import cells
from benchmarks.peers import PEERS, Ranker
from rootward.model.verdict import Verdict

HEALTHY_WINDOWS = 3
Calls = Sequence[tuple[str, str]]
Sets = Mapping[str, Sequence[Case]]


def analyze(case: Case, **options: object) -> Verdict:
    return rootward.analyze(case.table, case.outcome, **{"incident_start": case.start, **options})


def services(verdict: Verdict) -> list[str]:
    return [entry.service for entry in verdict.ranking]


def ours(**options: object) -> Ranker:
    return lambda case: services(analyze(case, **options))


def measure(ranker: Ranker, cases: Sequence[Case]) -> np.ndarray:
    """Top-1, top-3, CPU seconds a case and the number of failures, which count as misses."""
    ranks, failures, began = [], 0, time.process_time()
    for case in cases:
        try:
            ranks.append(case.rank_of_root(ranker(case)))
        except Exception:
            ranks.append(np.inf)
            failures += 1
    return np.array([*top(ranks), (time.process_time() - began) / len(cases), failures])


def print_table(title: str, columns: Sequence[str], rows: Mapping[str, Sequence[str]]) -> None:
    print(f"\n| {title} | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 1)}")
    for name, row in rows.items():
        print(f"| {name} | {' | '.join(row)} |", flush=True)


def both(scores: np.ndarray) -> str:
    return f"{scores[0]:.2f} / {scores[1]:.2f}"


def _cost(seconds: float, failures: float) -> str:
    return f"{seconds:.3f}" + (f" ({failures:.0f} failed)" if failures else "")


def compare(sets: Sets, rankers: Mapping[str, Ranker]) -> dict[str, np.ndarray]:
    """Prints accuracy and cost, and returns `[method, figure]` for each set."""
    scores = {
        name: np.array([measure(ranker, cases) for ranker in rankers.values()])
        for name, cases in sets.items()
    }
    rows = {f"{name} ({len(sets[name])})": list(map(both, row)) for name, row in scores.items()}
    if averaged := [scores[name] for name in large_enough(sets)]:
        rows[f"Mean of {len(averaged)}"] = list(map(both, np.mean(averaged, axis=0)))
    print_table("Top-1 / top-3", list(rankers), rows)
    costs = {name: [_cost(*figures[2:]) for figures in row] for name, row in scores.items()}
    print_table("CPU seconds a case", list(rankers), costs)
    return scores


def _shuffled(calls: Calls, rng: random.Random) -> Calls:
    names = sorted({name for call in calls for name in call})
    other = dict(zip(names, rng.sample(names, len(names)), strict=True))
    return [(other[caller], other[callee]) for caller, callee in calls]


GRAPHS: dict[str, Callable[[Calls, random.Random], Calls]] = {
    "None": lambda calls, rng: (),
    "True": lambda calls, rng: calls,
    "Half missing": lambda calls, rng: [call for call in calls if rng.random() < 0.5],
    "A fifth reversed": lambda calls, rng: [c if rng.random() < 0.8 else c[::-1] for c in calls],
    "All reversed": lambda calls, rng: [call[::-1] for call in calls],
    "Names shuffled": _shuffled,
}


def report_graphs(sets: Sets) -> None:
    def given(spoil: Callable[[Calls, random.Random], Calls]) -> Ranker:
        return lambda case: ours(graph=spoil(case.graph, random.Random(case.name)))(case)

    rows = {
        name: [both(measure(given(spoil), cases)) for spoil in GRAPHS.values()]
        for name, cases in sets.items()
        if cases[0].graph
    }
    if rows:
        print_table("Call graph", list(GRAPHS), rows)


def _status_outcomes(cases: Sequence[Case]) -> dict[str, list[bool]]:
    verdicts = [(case, analyze(case)) for case in cases]
    moving = [(case, verdict) for case, verdict in verdicts if case.outcome_moves()]
    healthy = [window for case in cases for window in case.healthy_windows(HEALTHY_WINDOWS)]

    def right(case: Case, verdict: Verdict) -> bool:
        return case.rank_of_root(services(verdict)) == 1

    return {
        "Found, healthy windows": [analyze(window).status == "found" for window in healthy],
        "Found, outcome moves": [verdict.status == "found" for _, verdict in moving],
        "Top-1 among found": [right(*pair) for pair in verdicts if pair[1].status == "found"],
        "Top-1, outcome moves": [right(*pair) for pair in moving],
        "The same, no start": [right(c, analyze(c, incident_start=None)) for c, _ in moving],
    }


def report_status(sets: Sets) -> None:
    outcomes = {name: _status_outcomes(cases) for name, cases in sets.items()}
    columns = list(next(iter(outcomes.values())))
    outcomes["All"] = {c: [hit for of in outcomes.values() for hit in of[c]] for c in columns}
    rows = {
        name: [f"{cells([np.mean(hits)])} of {len(hits)}" if hits else "-" for hits in of.values()]
        for name, of in outcomes.items()
    }
    print_table("Status", columns, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", type=Path)
    parser.add_argument("--sets", nargs="+", default=())
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    sets = read_sets(arguments.cases, arguments.sets)
    rankers = {"Rootward": ours()} | {name: PEERS[name]() for name in arguments.peers}
    # The first call pays for the imports.
    analyze(next(iter(sets.values()))[0])
    with threadpool_limits(1):
        scores = compare(sets, rankers)
        if large := large_enough(sets):
            report_graphs(large)
            report_status(large)
    if arguments.plot:
        from benchmarks.accuracy_plots import plot_top1

        plot_top1(
            {name: scores[name] for name in large_enough(sets)}, list(rankers), arguments.plot
        )


if __name__ == "__main__":
    main()
