"""The steps of cross-regression, from a window to an explanation."""

from functools import partial

import numpy as np

from rootward.baseline.moments import StoredMoments
from rootward.baseline.window import Window
from rootward.crrc.ancestors import causal_order
from rootward.crrc.change import change_evidence, significant
from rootward.crrc.explanation import Explanation, with_outcome
from rootward.crrc.graph import Dag
from rootward.crrc.likelihood import Likelihood
from rootward.crrc.mechanisms import Mechanisms
from rootward.crrc.parents import ParentSelector
from rootward.crrc.periods import OUTCOME, Periods, read_periods
from rootward.crrc.repair import Repair
from rootward.crrc.shares import explained_by, outcome_shares, strongest_paths
from rootward.crrc.trust import graph_trust, noise_trust, trusted_edges
from rootward.crrc.weak_links import add_weak_links
from rootward.model.arrays import Floats, Ints, Mask
from rootward.model.methods import AncestorStep

MOST_TRUST_FROM_REPAIR = 2
"""Repair mends a few edges: it can't be expected to raise the trust by a larger factor."""
SMALL_GRAPH = 30
"""With no more series, one wrong edge can spoil every residual, and repair is quick anyway."""


def explain(
    window: Window,
    candidates: Ints,
    outcome: int,
    baseline_rows: Ints,
    incident_rows: Ints,
    *,
    ancestors: AncestorStep = "pairwise",
    moments: StoredMoments | None = None,
    least_trust: float = 0,
) -> Explanation:
    """Learns a graph over the candidates, and finds the outcome's ancestors that changed.

    `candidates` and `outcome` are positions in `window.series`, and the rows are ascending
    positions in `window.times`. Pass up to a few hundred candidates, unshifted ones too: a path
    may run through them. `moments` saves work and doesn't change the answer. Once it is clear that
    the trust would be below `least_trust`, the work stops and no series counts as modelled.
    """
    series = with_outcome(candidates, outcome)
    stored = moments or StoredMoments()
    read = partial(read_periods, window, series, outcome, baseline_rows, incident_rows, stored)
    periods = read(refined=False)
    if periods and periods.has_gaps and noise_trust(periods) >= least_trust:
        periods = read(refined=True)
    if periods is None or (noise := noise_trust(periods)) < least_trust:
        return Explanation.unknown(series)

    selector = ParentSelector.of(periods.innovations)
    graph = selector.graph_in_order(causal_order(ancestors, periods, selector))
    first_trust = noise * graph_trust(periods, Mechanisms.fit(periods, graph))
    if len(graph) > SMALL_GRAPH and first_trust * MOST_TRUST_FROM_REPAIR < least_trust:
        return Explanation.unknown(series)
    repair = Repair(graph, selector, Likelihood(periods, selector))
    repair.run()

    mechanisms, change = _cross_regress(periods, graph)
    if add_weak_links(periods, graph, significant(change)):
        mechanisms, change = _cross_regress(periods, graph)
    trusted = trusted_edges(periods, mechanisms, repair)
    trust = noise * graph_trust(periods, mechanisms, trusted)
    explanation = _summarise(periods, graph, mechanisms, change, trusted, trust)
    return explanation.spread_over(series, periods.stand_ins)


def _cross_regress(periods: Periods, graph: Dag) -> tuple[Mechanisms, Floats]:
    mechanisms = Mechanisms.fit(periods, graph)
    return mechanisms, change_evidence(periods, mechanisms)


def _summarise(
    periods: Periods,
    graph: Dag,
    mechanisms: Mechanisms,
    change: Floats,
    trusted: Mask,
    trust: float,
) -> Explanation:
    changed = significant(change)
    paths = strongest_paths(graph, mechanisms.weights)
    reaches = graph.mask(paths)
    causes = changed & reaches
    shares = outcome_shares(periods, mechanisms, changed)
    shares[~causes] = np.nan
    if np.isnan(shares).all():
        outcome_explained = float(causes.any() and not changed[OUTCOME])
    else:
        outcome_explained = float(np.clip(shares[causes].sum(), 0, 1))
    series = periods.series
    return Explanation(
        series=series,
        modelled=np.ones(len(series), bool),
        change=change,
        changed=changed,
        explained=explained_by(periods, mechanisms.weights * trusted),
        reaches=reaches,
        paths=tuple(tuple(series[list(paths.get(i, ()))].tolist()) for i in range(len(series))),
        share=shares,
        outcome_explained=outcome_explained,
        outcome_changed=bool(changed[OUTCOME]),
        trust=trust,
    )
