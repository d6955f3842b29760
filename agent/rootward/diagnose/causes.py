"""From a window of metrics and an outcome to a ranking of services."""

from collections.abc import Callable, Container, Sequence

import numpy as np

from rootward.baseline.moments import StoredMoments
from rootward.baseline.window import Window
from rootward.detect.onset import find_onset
from rootward.diagnose.ranking.evidence import (
    evidence_of,
    ranked_services,
    shortened,
    skipped_series,
)
from rootward.diagnose.ranking.facts import IncidentFacts
from rootward.diagnose.ranking.judgement import judge
from rootward.diagnose.ranking.order import Options, rank
from rootward.diagnose.split import Split
from rootward.model.methods import AncestorStep, Method
from rootward.model.verdict import Diagnosis
from rootward.stats.shift import present

MIN_BASELINE_ROWS = 20


def rank_causes(
    window: Window,
    outcome: int,
    *,
    start: float | None = None,
    alert: float | None = None,
    graph: Sequence[tuple[str, str]] = (),
    method: Method = "auto",
    ancestors: AncestorStep | None = None,
    moments: StoredMoments | None = None,
    rollouts: Callable[[float], Container[str]] = lambda onset: (),
) -> Diagnosis:
    """Ranks the services that may have changed the series at position `outcome`.

    The incident runs from `start` to the window's end. Without a start the onset is searched for,
    back from `alert` if a detector fired. `graph` holds (caller, callee) pairs. `ancestors` is by
    default the method's own. `rollouts` gives the services that got a new version near an onset.
    """
    row = _onset_row(window, outcome, start, alert)
    split = Split.at(window, len(window.times) if row is None else row)
    onset = float(window.times[split.incident[0]]) if len(split.incident) else None
    name = shortened(window.series[outcome].name)
    normal_rows, incident_rows = (int(present(part)[0]) for part in split.read(np.array([outcome])))
    if normal_rows < MIN_BASELINE_ROWS:
        reason = (
            f"There is too little history to rank: {name} has {normal_rows} normal rows, "
            f"and {MIN_BASELINE_ROWS} are needed."
        )
        return Diagnosis(onset=onset, status="insufficient_data", reason=reason)
    if row is None:
        reason = f"{name} shows no clear change, so there is nothing to explain."
        return Diagnosis(onset=None, status="inconclusive", reason=reason)
    if onset is None or not incident_rows:
        reason = f"{name} has no values since the incident began."
        return Diagnosis(onset=onset, status="insufficient_data", reason=reason)

    facts = IncidentFacts(split.cleared(outcome, searched=start is None), outcome)
    suspects = rank(facts, Options(graph, method, ancestors, moments, rollouts(onset)))
    status, reason = judge(facts, suspects)
    return Diagnosis(
        onset=onset,
        status=status,
        reason=reason,
        outcome=evidence_of(facts, outcome),
        ranking=ranked_services(facts, suspects),
        skipped=skipped_series(facts),
    )


def _onset_row(
    window: Window, outcome: int, start: float | None, alert: float | None
) -> int | None:
    if start is not None:
        return int(np.searchsorted(window.times, start))
    row = find_onset(window, outcome, alert)
    if row is None and alert is not None:
        # An SLO can be breached by a creep with no onset. What changed lately is still of use.
        return max(int(np.searchsorted(window.times, alert, side="right")) - 1, 0)
    return row
