"""Shifted child feature elimination: the part of a blanket that still holds after a shift."""

from collections.abc import Collection
from itertools import combinations

import numpy as np

from rootward.blankets.blanket import Blanket
from rootward.blankets.search import Variables
from rootward.model.arrays import Floats, Mask, finite_or_gap
from rootward.stats import shift
from rootward.stats.correlation import autocorrelation, independent_part, unit_deviations

SHIFT_SIGNIFICANCE = 0.001
LEAST_TARGET_ROWS = 10
AGREEMENT = 0.15
"""Two estimates of a shift agree if they differ by less than this part of what is in dispute."""


def stable_members(blanket: Blanket, source: Floats, target: Floats) -> Variables:
    """The members to keep, given the features alone in the target. Both are `[variable, row]`.

    Algorithm 2 drops every shifted child. One that only followed the outcome's parents or its own
    still tells the truth about the outcome, so it stays.
    """
    if not (shifted := shifted_members(blanket, source, target)):
        return blanket.members
    sample, members = blanket.sample, list(blanket.members)
    levels, spreads = _means(source[members])[:, None], sample.spreads[members, None]
    before, after = ((finite_or_gap(part[members]) - levels) / spreads for part in (source, target))
    moves = np.zeros(len(source))
    moves[members] = _means(after)
    parents = [member for member in members if blanket.relation(member) == "parent"]
    undirected = [member for member in shifted if blanket.relation(member) == "neighbour"]
    upstream = _borne_out(blanket, parents, undirected, moves) if undirected else []

    def only_follows(member: int) -> bool:
        causes = sorted({*parents, *upstream, *blanket.causes_of(member)} - {member})
        family = np.searchsorted(members, [member, *causes])
        weights = np.concatenate([[1], -sample.weights(member, causes)])
        # The further the causes moved, the more the weights' own error shows in the residual.
        matrix = sample.correlation_matrix([member, *causes])[0][1:, 1:]
        leverage = float(moves[causes] @ np.linalg.solve(matrix, moves[causes]))
        residuals = [(weights @ part[family])[None] for part in (before, after)]
        return not _differ(residuals[0], residuals[1], leverage)[0]

    followers = [
        member
        for member in shifted
        if blanket.relation(member) in ("child", "neighbour") and only_follows(member)
    ]
    suspects = [member for member in shifted if member not in followers]
    return without_shifted_children(blanket, suspects, upstream)


def shifted_members(blanket: Blanket, source: Floats, target: Floats) -> Variables:
    """The members whose distribution is different in the target."""
    members = np.array(blanket.members, np.intp)
    differ = _differ(finite_or_gap(source[members]), finite_or_gap(target[members]))
    return tuple(members[differ].tolist())


def _differ(before: Floats, after: Floats, leverage: float = 0) -> Mask:
    """By a KS test. With too few values to tell, a variable is not trusted to be the same."""
    worth = independent_part(autocorrelation(unit_deviations(before)[0]))
    counts = shift.present(before) / (1 + leverage), shift.present(after)
    distance = shift.ks_distance(np.sort(before, axis=1), np.sort(after, axis=1))
    p_values = shift.ks_p_value(distance, *(np.maximum(count * worth, 1) for count in counts))
    return (p_values < SHIFT_SIGNIFICANCE) | (counts[1] < LEAST_TARGET_ROWS)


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


def _borne_out(
    blanket: Blanket, parents: list[int], undirected: list[int], moves: Floats
) -> list[int]:
    """The neighbours that must be parents, since the outcome's children moved as they predict."""
    sample, outcome = blanket.sample, blanket.outcome

    def predicted(causes: list[int]) -> float:
        return float(sample.weights(outcome, causes) @ moves[causes])

    def implied_by(child: int) -> float:
        others = blanket.causes_of(child)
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
