"""Accuracy with a true call graph, and with wrong ones. Part of `benchmarks.accuracy`."""

import random
from collections.abc import Callable, Sequence

from benchmarks.answers import Answer, answer_to
from benchmarks.cases import Case

Calls = Sequence[tuple[str, str]]


def _shuffled(calls: Calls, rng: random.Random) -> Calls:
    names = sorted({name for call in calls for name in call})
    other = dict(zip(names, rng.sample(names, len(names)), strict=True))
    return [(other[caller], other[callee]) for caller, callee in calls]


GRAPHS: dict[str, Callable[[Calls, random.Random], Calls]] = {
    "True": lambda calls, rng: calls,
    "Half missing": lambda calls, rng: [call for call in calls if rng.random() < 0.5],
    "A fifth reversed": lambda calls, rng: [c if rng.random() < 0.8 else c[::-1] for c in calls],
    "All reversed": lambda calls, rng: [call[::-1] for call in calls],
    "Names shuffled": _shuffled,
}


def answers_by_graph(cases: Sequence[Case]) -> list[list[Answer]]:
    """In the order of `GRAPHS`."""
    return [
        [answer_to(case, graph=spoil(case.graph, random.Random(case.name))) for case in cases]
        for spoil in GRAPHS.values()
    ]
