"""Which variables are adjacent, by stable PC. The only module that knows causal-learn."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from rootward.survival.independence import MixedTest
from rootward.survival.knowledge import Knowledge

_MOST_TESTS = 40_000

Pair = frozenset[str]


@dataclass(frozen=True)
class Skeleton:
    adjacent: set[Pair]
    separators: dict[Pair, frozenset[str]]
    """For each pair that a test parted, the condition that did so most clearly."""
    stopped_at: int | None
    """The size of the largest conditions tried, if larger ones were too many."""


class _TooManyTestsError(Exception):
    pass


class _Referee:
    """A test as causal-learn calls it, which remembers its answers and keeps required edges."""

    method = "mixed"

    def __init__(self, test: MixedTest, names: Sequence[str], knowledge: Knowledge) -> None:
        self._test, self._names, self._knowledge = test, names, knowledge
        self.p_values: dict[tuple[Pair, frozenset[str]], float] = {}

    def __call__(self, first: int, second: int, condition: Iterable[int]) -> float:
        one, other = self._names[first], self._names[second]
        if self._knowledge.joins(one, other):
            return 0.0
        given = [self._names[at] for at in condition]
        key = frozenset((one, other)), frozenset(given)
        if key not in self.p_values:
            if len(self.p_values) >= _MOST_TESTS:
                raise _TooManyTestsError(len(given))
            self.p_values[key] = self._test.p_value(one, other, given)
        return self.p_values[key]


def skeleton_of(
    test: MixedTest, names: Sequence[str], knowledge: Knowledge, alpha: float
) -> Skeleton:
    from causallearn.utils.PCUtils.SkeletonDiscovery import skeleton_discovery

    referee, depth = _Referee(test, names, knowledge), None
    no_rows = np.empty((0, len(names)))
    try:
        found = skeleton_discovery(no_rows, alpha, referee, stable=True, show_progress=False)
    except _TooManyTestsError as error:
        # Half a round would depend on the order of the names, so the whole round is dropped.
        depth = error.args[0] - 1
        found = skeleton_discovery(
            no_rows, alpha, referee, stable=True, show_progress=False, max_k=depth
        )
    pairs = [(names[one], names[other]) for one, other in np.argwhere(found.G.graph)]
    separators = {
        pair: given
        for (pair, given), p_value in sorted(referee.p_values.items(), key=lambda item: item[1])
        if p_value > alpha
    }
    return Skeleton({frozenset(p) for p in pairs if not knowledge.parts(*p)}, separators, depth)
