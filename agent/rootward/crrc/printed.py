"""The CRRC paper's Algorithms 1 to 3 as printed, for reproduction.

Its proof pairs each normal row with an incident row that has the same noise. Live rows are not
paired, so a swapped column loses its coefficient whether or not it changed.
"""

from dataclasses import replace

import numpy as np

from rootward.baseline.moments import StoredMoments
from rootward.baseline.window import Window
from rootward.crrc.ancestors import CRITICAL_DEVIATE, ancestor_deviates, causal_order, regress
from rootward.crrc.change import surprise
from rootward.crrc.explanation import Explanation, with_outcome
from rootward.crrc.parents import ParentSelector
from rootward.crrc.periods import OUTCOME, Periods, read_periods
from rootward.model.arrays import Floats, Ints, Mask
from rootward.model.methods import AncestorStep


def printed_crrc(
    window: Window,
    candidates: Ints,
    outcome: int,
    baseline_rows: Ints,
    incident_rows: Ints,
    *,
    ancestors: AncestorStep = "regression",
) -> Explanation:
    """Takes the arguments of `explain`, and fills in `change`, `changed` and `reaches`.

    The method has no paths, shares or check of its assumptions: `trust` is 1 whenever it ran.
    """
    series = with_outcome(candidates, outcome)
    periods = read_periods(window, series, outcome, baseline_rows, incident_rows, StoredMoments())
    if periods is None:
        return Explanation.unknown(series)
    ancestry = _ancestry(periods, ancestors)
    deviates = np.zeros(len(ancestry))
    for k in np.flatnonzero(ancestry[OUTCOME]):
        # "For each ancestor" would hold for any root, so a series counts among its own ancestors.
        tested = ancestry[k] | (np.arange(len(ancestry)) == k)
        deviates[k] = _cross_regression(periods, int(k))[tested].min()
    return replace(
        Explanation.unknown(periods.series),
        modelled=np.ones(len(ancestry), bool),
        change=np.array([surprise(deviate) for deviate in deviates]),
        changed=deviates >= CRITICAL_DEVIATE,
        reaches=ancestry[OUTCOME],
        trust=1.0,
    ).spread_over(series, periods.stand_ins)


def _ancestry(periods: Periods, step: AncestorStep) -> Mask:
    """Algorithm 3, as `[series, ancestor]`."""
    if step == "regression":
        return ancestor_deviates(periods.baseline) >= CRITICAL_DEVIATE
    selector = ParentSelector.of(periods.innovations)
    graph = selector.graph_in_order(causal_order(step, periods, selector))
    return np.array([graph.mask(graph.upstream(parents)) for parents in graph.parents])


def _cross_regression(periods: Periods, swapped: int) -> Floats:
    """Algorithm 1's statistic for every coefficient, after Algorithm 2's swap of one column.

    The outcome is among the regressors, as in the paper's appendix. The columns must be equally
    long, so a short incident is repeated.
    """
    inputs = periods.baseline.copy()
    count = inputs.shape[1]
    target = inputs[[OUTCOME]] ** 3
    weights, variance, _ = regress(inputs, target)
    inputs[swapped] = np.resize(periods.incident[swapped], count)
    crossed, crossed_variance, _ = regress(inputs, target)
    gap = np.abs(crossed - weights)[0]
    deviates: Floats = np.sqrt(count) * gap / (np.sqrt(variance) + np.sqrt(crossed_variance))
    return deviates
