"""From a window of metrics and an outcome to a ranking of services."""

from collections.abc import Sequence

import numpy as np

from rootward.baseline.moments import StoredMoments
from rootward.baseline.window import Window
from rootward.causal.kinds import callee_of, meaning_of
from rootward.causal.screen import Periods, screen
from rootward.detect.onset import find_onset
from rootward.methods import AncestorStep, Method
from rootward.verdict import Diagnosis, Evidence, RankedService

MIN_BASELINE_ROWS = 20


def diagnose(
    window: Window,
    outcome: int,
    *,
    start: float | None = None,
    alert: float | None = None,
    graph: Sequence[tuple[str, str]] = (),
    method: Method = "auto",
    ancestors: AncestorStep = "pairwise",
    moments: StoredMoments | None = None,
) -> Diagnosis:
    """Ranks the services that may have changed the series at position `outcome`."""
    if start is None:
        row = find_onset(window, outcome, alert)
        if row is None:
            return Diagnosis(onset=None, status="inconclusive", reason="The outcome is unchanged.")
    else:
        row = int(np.searchsorted(window.times, start))
    periods = Periods(np.flatnonzero(window.normal[:row]), np.arange(row, len(window.times)))
    if len(periods.baseline) < MIN_BASELINE_ROWS or not len(periods.incident):
        return Diagnosis(onset=start, status="insufficient_data", reason="Too little history.")
    meanings = [meaning_of(series) for series in window.series]
    kinds = np.array([meaning.kind for meaning in meanings])
    harm = np.array([meaning.harm for meaning in meanings])
    screened = screen(window, periods, outcome, kinds == "resource")
    seen = screened.departures
    weight = np.select(
        [kinds == "load", kinds == "resource", kinds == kinds[outcome]], [0.2, 1, 1], 0.5
    )
    weight = weight * np.where(harm * seen.direction < 0, 0.3, 1)
    weight *= np.where(
        kinds == "resource", 1, np.abs(seen.follows) ** min(3, 2 * seen.size[outcome])
    )
    strength = weight * (seen.size + seen.fresh_size) / 2 * screened.shifted
    strength[outcome] = 0
    services = {series.service: None for series in window.series}
    best: dict[str, dict[str, int]] = {}
    for i in np.argsort(-strength, kind="stable")[: np.count_nonzero(strength)]:
        owner = callee_of(window.series[i], services) or window.series[i].service
        best.setdefault(owner, {}).setdefault(kinds[i], int(i))
    scores = {
        name: sum(w * float(strength[i]) for w, i in zip((1, 0.5), of.values(), strict=False))
        for name, of in best.items()
    }

    def evidence(i: int) -> Evidence:
        before, after = (
            float(f"{v:.4g}") if np.isfinite(v) else None for v in (seen.before[i], seen.after[i])
        )
        of = window.series[i]
        return Evidence(series=of.metric, name=of.name, pod=of.pod, before=before, after=after)

    order = sorted(scores, key=lambda name: (-round(scores[name], 6), name))[:20]
    found = bool(order) and bool(screened.shifted[outcome]) and scores[order[0]] > 1.5
    return Diagnosis(
        onset=float(window.times[row]),
        status="found" if found else "inconclusive",
        reason=f"{order[0]} changed most." if found else "No cause stands out.",
        outcome=evidence(outcome),
        ranking=tuple(
            RankedService(
                service=name,
                role="cause" if found and name == order[0] else "suspect",
                score=round(1 - float(np.exp(-scores[name] / 2)), 3),
                share=None,
                evidence=tuple(map(evidence, best[name].values())),
            )
            for name in order
        ),
    )
