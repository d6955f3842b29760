"""CFP and SCFE on simulated data, and the verdict's explained part on labelled incidents.

python -m benchmarks.selection [--seeds N] [--first-seed N] [--cases FOLDER]
"""

import argparse
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import rootward
from benchmarks.answers import analyze
from benchmarks.cases import Case, read_sets
from benchmarks.generators.domains import DESIGNS, System
from benchmarks.markdown import print_table
from rootward.diagnose.coverage import LITTLE


class Trial:
    """One system's source, and least-squares models fitted to it."""

    def __init__(self, system: System) -> None:
        self.source = self.table(system.source())
        self.outcome = self.source.columns[system.outcome]
        self._means, self._covariance = self.source.mean(), self.source.cov()
        self.slowest = 0.0

    @staticmethod
    def table(values: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(values.T).add_prefix("x")

    def select(self, **options: object):
        began = time.process_time()
        selection = rootward.select(self.source, self.outcome, **options)
        self.slowest = max(self.slowest, time.process_time() - began)
        return selection

    def by_correlation(self) -> list[str]:
        strength = self._covariance[self.outcome].abs() / np.sqrt(np.diag(self._covariance))
        return strength.drop(self.outcome).sort_values(ascending=False).index.tolist()

    def error(self, features: Sequence[str], target: pd.DataFrame) -> float:
        used, covariance = list(features), self._covariance
        weights = np.linalg.solve(covariance.loc[used, used], covariance.loc[used, self.outcome])
        predicted = (target[used] - self._means[used]) @ weights + self._means[self.outcome]
        return float(((predicted - target[self.outcome]) ** 2).mean())


def figures(system: System) -> list[float]:
    """The blanket's precision and recall, the ratios of errors, and the slowest selection."""
    trial, count = Trial(system), system.design.nodes - 1
    cfp, plain, target = (
        trial.select(k=count),
        trial.by_correlation(),
        trial.table(system.unshifted()),
    )
    step = count // (15 if count == 30 else 20)
    ours, theirs = (
        np.mean([trial.error(order[:k], target) for k in range(step, count + 1, step)])
        for order in (cfp.selected, plain)
    )
    true = set(trial.source.columns[system.blanket])
    right = len(true.intersection(cfp.blanket))

    def against_blanket(values: np.ndarray) -> float:
        target = trial.table(values)
        scfe = trial.select(target=target.drop(columns=trial.outcome))
        return trial.error(scfe.selected, target) / trial.error(scfe.blanket, target)

    return [
        right / len(cfp.blanket),
        right / len(true),
        ours / theirs,
        against_blanket(system.with_zeros(system.children)),
        against_blanket(system.with_zeros(system.disrupted)),
        against_blanket(system.with_means_moved(system.disrupted)),
        trial.slowest,
    ]


def report_selection(seeds: range) -> None:
    rows = {}
    for name, design in DESIGNS.items():
        runs = np.array([figures(System.random(design, seed)) for seed in seeds]).T
        precision, recall, cfp, children, zeros, means, seconds = runs
        rows[name] = [
            f"{precision.mean():.2f} / {recall.mean():.2f}",
            f"{np.median(cfp):.2f} ({(cfp < 1).sum()})",
            f"{np.median(children):.3f} ({(children <= 0.2).sum()})",
            *(f"{np.median(ratios):.2f} ({(ratios <= 1).sum()})" for ratios in (zeros, means)),
            f"{seconds.max():.2f}",
        ]
    columns = [
        "Blanket precision / recall",
        "CFP over correlation (below 1)",
        "SCFE, children at zero (a fifth or less)",
        "SCFE, random zeros (1 or less)",
        "SCFE, moved means (1 or less)",
        "Slowest, CPU s",
    ]
    print_table(f"{len(seeds)} seeds", columns, rows)


def report_explained(folder: Path) -> None:
    cases = [
        case
        for cases in read_sets(folder).values()
        for case in cases
        if case.outcome_moves() and case.outcome.partition("/")[0] not in case.roots
    ]
    rows = {}
    for title, group in {"Present": cases, "Removed": map(Case.without_roots, cases)}.items():
        verdicts = [analyze(case) for case in group]
        known = [verdict.explained for verdict in verdicts if verdict.explained is not None]
        found = sum(verdict.status == "found" for verdict in verdicts)
        counts = len(verdicts), found, len(known), sum(part < LITTLE for part in known)
        rows[title] = list(map(str, counts))
    print_table("Root's series", ["Cases", "Found", "Estimated", "Said to be unseen"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=300)
    parser.add_argument("--cases", type=Path)
    arguments = parser.parse_args()
    with threadpool_limits(1):
        if arguments.seeds:
            report_selection(range(arguments.first_seed, arguments.first_seed + arguments.seeds))
        if arguments.cases:
            report_explained(arguments.cases)


if __name__ == "__main__":
    main()
