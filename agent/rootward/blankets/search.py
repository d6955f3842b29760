"""Finds a variable's Markov blanket, and the parents and children within it."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations

import numpy as np

from rootward.blankets.sample import Sample
from rootward.model.arrays import Floats, Ints

MOST_MEMBERS = 100
MOST_HELD_FIXED = 3
MOST_SEPARATORS = 8
"""Subsets are drawn from this many of the strongest neighbours, as their number grows fast."""

Variables = tuple[int, ...]


def inter_iamb(sample: Sample, target: int, candidates: Ints) -> Variables:
    """The Markov blanket: admit the most telling variable, then drop any that it makes idle."""
    candidates = candidates[candidates != target]
    blanket: list[int] = []
    visited = set()
    while len(candidates) and len(blanket) < MOST_MEMBERS and frozenset(blanket) not in visited:
        visited.add(frozenset(blanket))
        evidence = sample.evidence(target, blanket, candidates)
        if evidence.max() <= sample.threshold:
            break
        blanket.append(int(candidates[evidence.argmax()]))
        while blanket:
            evidence = sample.evidence_within(target, blanket)
            if evidence.min() > sample.threshold:
                break
            del blanket[evidence.argmin()]
    return tuple(sorted(blanket))


def si_hiton_pc(sample: Sample, target: int, candidates: Variables) -> Variables:
    """The parents and children among the candidates.

    Candidates are admitted by strength unless some of those before them separate them from the
    target. One pass at the end tests each against those that came later.
    """
    others = np.array(candidates, np.intp)

    @cache
    def evidence(given: Variables) -> Floats:
        return sample.evidence(target, given, others)

    neighbours: list[int] = []

    def is_separated(variable: int) -> bool:
        at = candidates.index(variable)
        subsets = _subsets([other for other in neighbours if other != variable])
        return any(evidence(given)[at] <= sample.threshold for given in subsets)

    for variable in others[np.argsort(-evidence(()), kind="stable")].tolist():
        if not is_separated(variable):
            neighbours.append(variable)
    for variable in neighbours[::-1]:
        if is_separated(variable):
            neighbours.remove(variable)
    return tuple(sorted(neighbours))


def _subsets(neighbours: Sequence[int]) -> Iterator[Variables]:
    for size in range(MOST_HELD_FIXED + 1):
        yield from combinations(neighbours[:MOST_SEPARATORS], size)
    if len(neighbours) > MOST_HELD_FIXED:
        yield tuple(neighbours)
