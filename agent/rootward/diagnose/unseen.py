"""Keeps samples that are late, missing or out of step from putting the blame on a caller.

A callee whose change shows at another time than the outcome's looks weaker than its caller. So an
answer that rests only on what a callee can bring about is checked on the rows that are sure.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from rootward.baseline.window import Window
from rootward.diagnose.confidence import doubted
from rootward.diagnose.reasons import listed
from rootward.model.arrays import Floats, Ints
from rootward.model.brevity import shortened
from rootward.model.extract import Sampling
from rootward.model.series import Signal
from rootward.model.verdict import Diagnosis, RankedService
from rootward.topology.kinds import kinds_of

_STILL_DUE = "whose samples are late or still due."

Diagnose = Callable[[Window, float], Diagnosis]
"""Analyses a window from a given start."""


def awaits_samples(diagnosis: Diagnosis) -> bool:
    return diagnosis.reason.endswith(_STILL_DUE)


class Unseen:
    def __init__(self, window: Window, sampling: Sampling) -> None:
        self._window, self._sampling = window, sampling
        self._now = float(window.times[-1])
        self._step = self._now - float(window.times[-2])

    def checked(
        self, diagnosis: Diagnosis, graph: Sequence[tuple[str, str]], diagnose: Diagnose
    ) -> Diagnosis:
        """`graph` holds (caller, callee) pairs."""
        first = diagnosis.ranking[0]
        cited = {found.name for entry in diagnosis.ranking for found in entry.evidence}
        known = (one for one in self._window.series if one.name in cited)
        signals = {one.name: int(kinds_of([one]).signal[0]) for one in known}
        is_found = diagnosis.status == "found"
        if first.evidence and first.evidence[0].after is None:
            return self._with_silence_checked(diagnosis, signals) if is_found else diagnosis
        if first.kind in ("node", "zone", "traffic") or first.pod:
            return diagnosis
        if _lead_signal(first, signals) == Signal.RESOURCE:
            return diagnosis if is_found else self._on_fresh_rows(diagnosis, diagnose)

        checked = self._on_sure_rows(diagnosis, graph, diagnose)
        return self._with_clocks_checked(checked, signals, graph)

    def _on_fresh_rows(self, diagnosis: Diagnosis, diagnose: Diagnose) -> Diagnosis:
        """A service that is seldom sampled looks well until its first sample of the incident."""
        service, onset, window = diagnosis.ranking[0].service, diagnosis.onset or 0, self._window
        if (lag := self._sampling.lags.get(service)) is None:
            return diagnosis
        fresh = onset + (lag.heard - onset) % lag.interval
        is_stale = (window.times >= onset) & (window.times < fresh)
        is_own = np.array([one.service == service for one in window.series])

        def read(positions: Ints) -> Floats:
            return np.where(np.outer(is_own[positions], is_stale), np.nan, window.read(positions))

        again = diagnose(Window(window.times, window.series, read, window.normal), onset)
        is_same = [entry.service for entry in again.ranking[:1]] == [service]
        return replace(again, onset=onset) if is_same else diagnosis

    def _with_clocks_checked(
        self, diagnosis: Diagnosis, signals: Mapping[str, int], graph: Sequence[tuple[str, str]]
    ) -> Diagnosis:
        """After a change of clocks no series' place is sure, but the size of its change is.

        Trouble is diluted on its way to the callers, so it is greatest where it arose.
        """
        if diagnosis.status != "found" or not self._sampling.clocks_changed:
            return diagnosis
        first, *others = diagnosis.ranking
        if _lead_signal(first, signals) == Signal.RESOURCE:
            return diagnosis
        larger = [
            other.service
            for other in others
            if _growth(other) > _growth(first) > 0
            and _may_call(first.service, other.service, graph)
        ]
        if not larger:
            return diagnosis
        reason = (
            f"{shortened(first.service)} follows the outcome best, but {listed(larger)} changed "
            "more, and clocks have just changed, so the metrics can't tell which is first."
        )
        return doubted(diagnosis, reason)

    def _on_sure_rows(
        self, diagnosis: Diagnosis, graph: Sequence[tuple[str, str]], diagnose: Diagnose
    ) -> Diagnosis:
        first, onset = diagnosis.ranking[0], diagnosis.onset or 0
        changed = {entry.service for entry in diagnosis.ranking}
        due, out_of_step, margin, end = [], [], 0.0, self._now
        for service, lag in self._sampling.lags.items():
            if service == first.service or not _may_call(first.service, service, graph):
                continue
            if lag.is_due:
                due.append(service)
            elif service in changed:
                out_of_step.append(service)
                margin, end = max(margin, lag.margin), min(end, lag.sure_until)
        if not (diagnosis.status == "found" or out_of_step):
            return diagnosis
        if due or (out_of_step and end < onset + margin + self._step):
            return doubted(
                diagnosis,
                f"{shortened(first.service)} changed most, but it may be waiting for "
                f"{listed(sorted(due or out_of_step))}, {_STILL_DUE}",
            )
        if not out_of_step and self._sampling.lead_in < self._step:
            return diagnosis
        window = _sure_rows(self._window, onset - margin - self._sampling.lead_in, end)
        return replace(diagnose(window, onset + margin), onset=onset)

    def _with_silence_checked(self, diagnosis: Diagnosis, signals: Mapping[str, int]) -> Diagnosis:
        """A service that has died and one whose producer has stalled are equally silent."""
        first, *others = diagnosis.ranking
        if (due := self._sampling.next_due.get(first.service)) is None:
            return diagnosis
        is_prompt = abs(due - (diagnosis.onset or 0)) <= 2 * self._step
        rivals = (other for other in others if other.role != "symptom" and other.evidence)
        # Errors are all that a dead callee is sure to bring about.
        if is_prompt and all(_lead_signal(rival, signals) == Signal.ERRORS for rival in rivals):
            return diagnosis
        return doubted(
            diagnosis,
            f"{shortened(first.service)} has stopped reporting, "
            "but nothing shows whether it is down or its metrics are held up.",
        )


def _sure_rows(window: Window, baseline_ends: float, end: float) -> Window:
    rows = int(np.searchsorted(window.times, end - 1e-5)) + 1
    times = window.times[:rows]

    def read(positions: Ints) -> Floats:
        return window.read(positions)[:, :rows]

    normal = window.normal[:rows] & (times < baseline_ends)
    return Window(times, window.series, read, normal)


def _growth(entry: RankedService) -> float:
    """Of its leading series, as a multiple of the usual; 0 if it has no usual level."""
    lead = entry.evidence[0] if entry.evidence else None
    return (lead.after or 0) / lead.before if lead and lead.before else 0


def _lead_signal(entry: RankedService, signals: Mapping[str, int]) -> int | None:
    return signals.get(entry.evidence[0].name) if entry.evidence else None


def _may_call(caller: str, callee: str, graph: Sequence[tuple[str, str]]) -> bool:
    """A graph rules a call out only between services that it knows."""
    known = {service for call in graph for service in call}
    reached, front = set(), {caller}
    while front:
        reached |= front
        front = {far for near, far in graph if near in front} - reached
    return callee in reached or not {caller, callee} <= known
