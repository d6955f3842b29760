"""Shifted child feature elimination: the part of a blanket that still holds after a shift."""

from collections.abc import Collection
from itertools import combinations

import numpy as np

from rootward.arrays import Floats
from rootward.baseline.moments import finite_or_gap
from rootward.causal import shift
from rootward.causal.blankets.blanket import Blanket
from rootward.causal.blankets.search import Variables

SHIFT_SIGNIFICANCE = 0.001
AGREEMENT = 0.15
"""Two estimates of a shift agree if they differ by less than this part of what is in dispute."""


def stable_members(blanket: Blanket, source: Floats, target: Floats) -> Variables:
    """The members to keep, given the features alone in the target. Both are `[variable, row]`."""
    shifted = shifted_members(blanket, source, target)
    upstream: list[int] = []
    if undirected := [member for member in shifted if blanket.relation(member) == "neighbour"]:
        moves = np.zeros(len(source))
        members = list(blanket.members)
        moves[members] = _means(target[members]) - _means(source[members])
        moves /= blanket.sample.spreads
        upstream = _borne_out(blanket, undirected, moves)
    return without_shifted_children(blanket, shifted, upstream)


def shifted_members(blanket: Blanket, source: Floats, target: Floats) -> Variables:
    """The members that fail a KS test."""
    members = np.array(blanket.members, np.intp)
    before, after = (np.sort(finite_or_gap(part[members]), axis=1) for part in (source, target))
    worth = shift.independent_part(blanket.sample.memory[members])
    rows = (np.maximum(shift.present(part) * worth, 1) for part in (before, after))
    p_values = shift.ks_p_value(shift.ks_distance(before, after), *rows)
    return tuple(members[p_values < SHIFT_SIGNIFICANCE].tolist())


def without_shifted_children(
    blanket: Blanket, shifted: Collection[int], upstream: Collection[int]
) -> Variables:
    """A shifted neighbour that may be a child goes too, unless it is known to be `upstream`.

    So does a shifted spouse downstream of these, which would stand in for them.
    """
    children = tuple(
        member
        for member in shifted
        if blanket.relation(member) == "child"
        or (blanket.relation(member) == "neighbour" and member not in upstream)
    )
    dropped = blanket.downstream_of(children).intersection(shifted) if children else ()
    return tuple(member for member in blanket.members if member not in dropped)


def _borne_out(blanket: Blanket, undirected: list[int], moves: Floats) -> list[int]:
    """The neighbours that must be parents, since the outcome's children moved as they predict."""
    sample, outcome = blanket.sample, blanket.outcome
    parents = [member for member in blanket.members if blanket.relation(member) == "parent"]

    def predicted(causes: list[int]) -> float:
        return float(sample.weights(outcome, causes) @ moves[causes])

    def implied_by(child: int) -> float:
        others = blanket.other_causes_of(child)
        weights = sample.weights(child, [outcome, *others])
        return float((moves[child] - weights[1:] @ moves[others]) / weights[0])

    witnesses = [one for one in blanket.members if blanket.relation(one) in ("child", "neighbour")]
    implied = {witness: implied_by(witness) for witness in witnesses}
    # Two undirected parents would collide unless they are linked, so more than two are rare.
    best, most = list[int](), 0
    for size in (1, 2):
        for suspects in map(list, combinations(undirected, size)):
            votes = np.array([move for one, move in implied.items() if one not in suspects])
            with_them, without = predicted(parents + suspects), predicted(parents)
            margin = AGREEMENT * abs(with_them - without)
            lead = (abs(votes - with_them) < margin).sum() - (abs(votes - without) < margin).sum()
            if lead > most:
                best, most = suspects, lead
    return best


def _means(values: Floats) -> Floats:
    values = finite_or_gap(values)
    means: Floats = np.nansum(values, axis=1) / np.maximum(shift.present(values), 1)
    return means
