"""How much of the outcome's change SCFE's model, fitted in normal times, predicts."""

import math
from collections.abc import Collection

import numpy as np

from rootward.blankets.blanket import Blanket
from rootward.blankets.sample import Sample
from rootward.blankets.scfe import without_shifted_children
from rootward.diagnose.incident import Incident
from rootward.model.arrays import LARGEST_VALUE, Floats, Ints
from rootward.stats import shift
from rootward.stats.correlation import independent_part

NEAR_COPY = 0.99
"""A series this correlated with the outcome in normal times is another view of it."""
LEAST_ROWS = 20
"""Independent ones, in the baseline."""
STANDARD_ERRORS = 3.0
LEEWAY = 0.5
"""A prediction that misses the range from none to all of the change by more is of no use."""


def explained_part(facts: Incident, chosen: Ints, blamed: Collection[str]) -> float | None:
    """From 0 to 1, or None if the change or the baseline is too slight, or the model breaks.

    The model has the `chosen` series, of which the outcome is the first. `blamed` names the
    services through which the ranking has traced the change.
    """
    screened, outcome = facts.screened, 0
    if not screened.outcome_changed:
        return None
    normal, incident = facts.split.read(chosen)
    sample = Sample(normal)
    worth = float(independent_part(sample.memory[outcome] ** 2))
    if not sample.varies[outcome] or facts.seen.normal_rows[facts.outcome] * worth < LEAST_ROWS:
        return None
    # The p50 would explain the p99 in full, whatever had happened.
    alike = (facts.copies | facts.siblings)[chosen] | (
        np.abs(sample.correlations(outcome)) > NEAR_COPY
    )
    reporting = np.logical_and.reduce(
        [2 * shift.present(part) > shift.present(part)[outcome] for part in (normal, incident)]
    )
    blanket = Blanket(sample, outcome, np.flatnonzero(reporting & ~alike))

    def deviations(series: list[int]) -> Floats:
        levels = np.nanmean(normal[series], axis=1, keepdims=True)
        scaled: Floats = (incident[series] - levels) / sample.spreads[series, None]
        return scaled.clip(-LARGEST_VALUE, LARGEST_VALUE)

    shifted = [member for member in blanket.members if screened.shifted[chosen[member]]]
    sizes = np.sqrt(np.nanmean(deviations([outcome, *shifted]) ** 2, axis=1))
    traced = {member for member in shifted if facts.series[chosen[member]].service in blamed}
    kept = _kept(blanket, dict(zip(shifted, sizes[1:] / max(sizes[0], 1), strict=True)), traced)
    weights = sample.weights(outcome, kept)
    usual = float(weights @ sample.correlations(outcome)[kept])
    return _part(deviations([outcome])[0], weights @ deviations(kept), usual, worth)


def _kept(blanket: Blanket, moves: dict[int, float], traced: set[int]) -> list[int]:
    """`moves` has each shifted member's change over the outcome's, each in its own spreads.

    So measured, a change fades as it is passed on, and a follower moves by its correlation.
    """
    correlations = np.abs(blanket.sample.correlations(blanket.outcome))
    further = {member for member, move in moves.items() if move > 1}
    following = {one for one in moves if math.isclose(moves[one], correlations[one], rel_tol=0.15)}
    # Load drives every series and is seldom measured exactly, so a parent can pass for a child.
    doubtful = sorted(moves.keys() - (traced & further))
    return list(without_shifted_children(blanket, doubtful, further | (traced - following)))


def _part(actual: Floats, predicted: Floats, usual: float, worth: float) -> float | None:
    """The slope of the predicted deviations on the actual ones, less what normal noise gives.

    In normal times their mean product is `usual`, and the actual ones' mean square is 1.
    """
    seen = ~np.isnan(actual + predicted)
    if not (count := int(seen.sum())):
        return None
    excess = actual[seen] @ actual[seen] / count - 1
    if excess < STANDARD_ERRORS * math.sqrt(2 / max(count * worth, 1)):
        return None
    slope = float((actual[seen] @ predicted[seen] / count - usual) / excess)
    return round(min(max(0.0, slope), 1.0), 2) if -LEEWAY <= slope <= 1 + LEEWAY else None
