"""How far `found` and the confidence can be trusted. Part of `benchmarks.accuracy`."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from benchmarks.answers import Answer, answers_to
from benchmarks.cases import Case, distinct
from benchmarks.markdown import print_table

HEALTHY_WINDOWS = 3
"""From each case."""
BINS = 5

Marks = dict[str, list[bool]]
"""For each column of a table, whether it holds of each case that it covers."""


def found_marks(cases: Sequence[Case], answers: Sequence[Answer]) -> Marks:
    moving = [one for case, one in zip(cases, answers, strict=True) if case.outcome_moves()]
    rootless = answers_to([rest for case in cases if (rest := case.without_roots())])
    healthy = distinct(one for case in cases for one in case.healthy_windows(HEALTHY_WINDOWS))
    return {
        "Right when found": [one.rank == 1 for one in answers if one.is_found],
        "Found, outcome moves": [one.is_found for one in moving],
        "Found, roots removed": [one.is_found for one in rootless],
        "The same, with a finding": [one.says_why for one in rootless],
        "Found, healthy windows": [one.is_found for one in answers_to(healthy)],
    }


def start_marks(cases: Sequence[Case], answers: Sequence[Answer]) -> Marks:
    moves = [case.outcome_moves() for case in cases]
    marks = {}
    for start, own in {
        "start given": answers,
        "no start": answers_to(cases, incident_start=None),
    }.items():
        marks[f"All, {start}"] = hits = [one.rank == 1 for one in own]
        marks[f"Outcome moves, {start}"] = np.compress(moves, hits).tolist()
    return dict(sorted(marks.items()))


def print_shares(title: str, marks: Mapping[str, Marks], averaged: Collection[str]) -> None:
    """By set, pooled, and as a mean of those `averaged` sets that have such cases."""
    columns = list(next(iter(marks.values())))
    pooled = {column: [hit for own in marks.values() for hit in own[column]] for column in columns}
    rows = {
        name: [f"{np.mean(hits):.3f} of {len(hits)}" if hits else "-" for hits in own.values()]
        for name, own in {**marks, "Pooled": pooled}.items()
    }
    shares = [[np.mean(marks[name][c]) for name in averaged if marks[name][c]] for c in columns]
    rows["Mean of sets"] = [f"{np.mean(own):.3f} of {len(own)}" if own else "-" for own in shares]
    print_table(title, columns, rows)


class Bin(NamedTuple):
    low: float
    cases: int
    confidence: float
    """The mean."""
    right: float

    @property
    def gap(self) -> float:
        return abs(self.right - self.confidence)


def calibration(answers: Sequence[Answer]) -> list[Bin]:
    """Bins of equal width, without the empty ones. An answer with no ranking has no confidence."""
    rated = [one for one in answers if one.confidence is not None]
    confidence = np.array([one.confidence for one in rated])
    is_right = np.array([one.rank == 1 for one in rated])
    places = np.digitize(confidence, np.arange(1, BINS) / BINS)
    members = {place / BINS: places == place for place in np.unique(places)}
    return [
        Bin(low, own.sum(), confidence[own].mean(), is_right[own].mean())
        for low, own in members.items()
    ]


def print_calibration(bins: Sequence[Bin]) -> None:
    rows = {
        f"{one.low:.1f} to {one.low + 1 / BINS:.1f}": [
            str(one.cases),
            *(f"{share:.2f}" for share in (one.confidence, one.right, one.gap)),
        ]
        for one in bins
    }
    print_table("Confidence", ["Cases", "Mean confidence", "First is right", "Gap"], rows)
    gaps = [one.gap for one in bins]
    mean = np.average(gaps, weights=[one.cases for one in bins])
    print(f"\nThe largest gap is {max(gaps):.3f}. Weighted by cases, the mean gap is {mean:.3f}.")
