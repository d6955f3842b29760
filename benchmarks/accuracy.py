"""Rootward beside its peers on labelled incidents, with each case's system left out of the fit.

python -m benchmarks.accuracy CASES [--cache FILE] [--peers BARO KS] [--plots FOLDER]

PRISM is always run. The other peers need benchmarks/peers.txt; see docs/benchmarks.md.
"""

import argparse
import logging
import time
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import trust
from benchmarks.answers import Answer, analyze, answers_to, ranking_by
from benchmarks.cases import Case, large_enough, read_sets, system_of, top
from benchmarks.markdown import both, print_table
from benchmarks.peers import PEERS, Ranker
from benchmarks.spoilt_graphs import GRAPHS, answers_by_graph
from benchmarks.training import Examples, examples_from, fitted_without


def measure(ranker: Ranker, cases: Sequence[Case]) -> np.ndarray:
    """A peer's `figures_of`."""
    answers = []
    for case in cases:
        began = time.process_time()
        try:
            rank = case.rank_of_root(ranker(case))
            answers.append(Answer(rank, seconds=time.process_time() - began))
        except Exception:
            answers.append(Answer(seconds=time.process_time() - began, has_failed=True))
    return figures_of(answers)


def figures_of(answers: Sequence[Answer]) -> np.ndarray:
    """Top-1, top-3, CPU seconds a case and the number of failures, which count as misses."""
    seconds = np.mean([one.seconds for one in answers])
    failures = sum(one.has_failed for one in answers)
    return np.array([*top([one.rank for one in answers]), seconds, failures])


def _cost(seconds: float, failures: float) -> str:
    return f"{seconds:.3f}" + (f" ({failures:.0f} failed)" if failures else "")


def print_comparison(
    sets: Mapping[str, Sequence[Case]],
    scores: Mapping[str, np.ndarray],
    methods: Sequence[str],
    averaged: Collection[str],
) -> None:
    """`scores` holds `[method, figure]` for each set. Rootward and PRISM come first."""
    rows = {f"{name} ({len(sets[name])})": list(map(both, row)) for name, row in scores.items()}
    if large := [scores[name] for name in averaged]:
        means = np.mean(large, axis=0)
        rows[f"Mean of {len(large)}"] = [f"{top1:.3f} / {top3:.3f}" for top1, top3, *_ in means]
    print_table("Top-1 / top-3", methods, rows)
    level = sum(row[0, 0] >= row[1, 0] for row in large)
    print(f"\nIn top-1, Rootward is at least level with PRISM on {level} of {len(large)} sets.")
    costs = {name: [_cost(*figures[2:]) for figures in row] for name, row in scores.items()}
    print_table("CPU seconds a case", methods, costs)


def report(
    sets: dict[str, list[Case]], examples: Examples, peers: Mapping[str, Ranker], plots: Path | None
) -> None:
    scores, found, starts, graphs, pooled = {}, {}, {}, {}, []
    for name, cases in sets.items():
        with ranking_by(fitted_without(examples, system_of(name))):
            answers = answers_to(cases)
            found[name] = trust.found_marks(cases, answers)
            starts[name] = trust.start_marks(cases, answers)
            if cases[0].graph:
                graphs[name] = [
                    both(figures_of(one)) for one in (answers, *answers_by_graph(cases))
                ]
        theirs = [measure(peer, cases) for peer in peers.values()]
        scores[name] = np.array([figures_of(answers), *theirs])
        pooled += answers

    methods, averaged, bins = ["Rootward", *peers], large_enough(sets), trust.calibration(pooled)
    print_comparison(sets, scores, methods, averaged)
    trust.print_shares("Status", found, averaged)
    trust.print_shares("Top-1", starts, averaged)
    if graphs:
        print_table("Call graph", ["None", *GRAPHS], graphs)
    if bins:
        trust.print_calibration(bins)
    if plots:
        from benchmarks.accuracy_plots import plot_calibration, plot_top1

        plots.mkdir(parents=True, exist_ok=True)
        plot_top1(
            {name: scores[name] for name in averaged or sets}, methods, plots / "accuracy.png"
        )
        plot_calibration(bins, plots / "calibration.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", type=Path)
    parser.add_argument("--sets", nargs="+", default=(), help="to score; the fit still sees all")
    parser.add_argument("--cache", type=Path, help="keeps the analysed incidents for another run")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=())
    parser.add_argument("--plots", type=Path, help="a folder for the two plots")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    sets = read_sets(arguments.cases, arguments.sets)
    peers = {name: PEERS[name]() for name in ("PRISM", *arguments.peers)}
    every = read_sets(arguments.cases) if arguments.sets else sets
    examples = examples_from(every, arguments.cache)
    with threadpool_limits(1):
        # The first call pays for the imports.
        analyze(next(iter(sets.values()))[0])
        report(sets, examples, peers, arguments.plots)


if __name__ == "__main__":
    main()
