"""One pass over every series: which shifted, which stopped, and which can't be judged."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from rootward.baseline.window import in_chunks
from rootward.diagnose.departure import SPREAD_FLOOR, Departures, Deviations, Floors
from rootward.diagnose.onsets import longest_lead
from rootward.diagnose.split import Split
from rootward.model.arrays import Floats, Ints, Mask
from rootward.model.series import Signal
from rootward.stats import shift
from rootward.topology.kinds import Kinds

MIN_NORMAL_ROWS = 10
"""Of a series. In a short baseline, half of its rows will do."""
NOISE_SIZE = 0.47
"""Three quarters of the size of Gaussian noise, so that the faintest changes keep their order."""
SPREAD_FLOORS = {
    # Memory is steady from row to row, yet wanders by a few percent unharmed.
    **dict.fromkeys((Signal.RESOURCE, Signal.WAITING, Signal.OTHER), 0.02),
    # A delay is diluted on its way to the callers, so it is greatest, as a multiple of the usual,
    # where it arose. A caller that is merely steadier must not look worse.
    **dict.fromkeys((Signal.LATENCY, Signal.REQUESTS, Signal.VOLUME), 0.1),
    Signal.ERRORS: SPREAD_FLOOR,
}
"""As parts of a series' level."""
TIME_SPREAD_FLOOR = 0.01
"""In seconds a second, for the time that a resource is busy or waited for."""
OUTCOME_P_VALUE = 0.01
CLEAR_SIZE = 1.5
"""About 3.5 spreads throughout the incident."""
FAINT, CLEAR = 0.3, 1.0
"""Sizes beyond noise: one that chance often gives, and one that it seldom does."""
MIN_SILENT_ROWS = 3
STEADY_ROWS = 12
"""A series has stopped only if it had no gap in this many rows before it fell silent."""


@dataclass(frozen=True)
class Screen:
    """One entry for each series of the window."""

    departures: Departures
    judged: Mask
    """It has enough of a baseline, and values in the incident."""
    discovered: Mask
    """Its KS test passed false-discovery control."""
    stopped: Mask
    """It fell silent near the onset, and stayed so."""
    outcome_changed: bool
    bad_rows: Mask
    """Those of the incident in which the outcome is far out, or all if it never is."""

    @property
    def shifted(self) -> Mask:
        """A few rows can't make a rank test significant, so rare values count as well."""
        return self.discovered | (self.judged & (self.departures.rare >= 0.1))


def screen(split: Split, kinds: Kinds, outcome: int) -> Screen:
    signal = kinds.signal
    counts_failures = ((signal == Signal.ERRORS) | kinds.fatal) & (kinds.harm > 0)
    lead, floors = longest_lead(split), _floors(split, kinds)
    enough = min(MIN_NORMAL_ROWS, (len(split.baseline) + 1) // 2)
    reference = Deviations(*split.read(np.array([outcome])), lead)

    def departures(some: Ints, normal: Floats, incident: Floats) -> Departures:
        own = Floors(floors.relative[some], floors.absolute[some])
        return Deviations(normal, incident, lead).departures(reference, own)

    parts, stopped = [], []
    for some in in_chunks(np.arange(len(signal))):
        normal, incident = split.read(some)
        stopped.append(_stopped(normal, incident))
        # A count of failures or crashes is often created by the first of them.
        unborn = np.flatnonzero(counts_failures[some] & (some != outcome))
        unborn = unborn[shift.present(normal[unborn]) < enough]
        normal[unborn] = np.nan_to_num(normal[unborn])
        parts.append(departures(some, normal, incident))
    found = Departures(*map(np.concatenate, zip(*parts, strict=True)))

    for newcomers, siblings in _new_pods(split, found, enough):
        normal = np.tile(_pooled(split.read(siblings)[0]), (len(newcomers), 1))
        again = departures(newcomers, normal, split.read(newcomers)[1])
        for column, values in zip(found, again, strict=True):
            column[newcomers] = values

    judged = (found.normal_rows >= enough) & (found.incident_rows > 0)
    discovered = np.zeros(len(judged), bool)
    discovered[judged] = shift.discoveries(found.p_value[judged])
    changed = _outcome_changed(reference, found, outcome, kinds.harm[outcome])
    if signal[outcome] in (Signal.REQUESTS, Signal.VOLUME):
        # Load wanders with the visitors, so only a large change is trouble.
        changed &= bool(found.size[outcome] >= 1)
    bad_rows = reference.outlying[0] | ~reference.outlying.any()
    return Screen(found, judged, discovered, np.concatenate(stopped), changed, bad_rows)


def sureness(size: Floats) -> Floats:
    sure: Floats = np.interp(size, (FAINT, CLEAR), (0, 1))
    return sure


def _floors(split: Split, kinds: Kinds) -> Floors:
    """A trickle is no flood: one event in a row is within the noise, unless it is a crash."""
    signal, series = kinds.signal, split.window.series
    relative = np.array([SPREAD_FLOORS[one] for one in Signal])[signal]
    counted = np.array([one.per_second for one in series]) & ~kinds.fatal
    counted &= np.isin(signal, (Signal.RESOURCE, Signal.ERRORS))
    return Floors(relative, counted * np.where(kinds.timed, TIME_SPREAD_FLOOR, 1 / split.step))


def _outcome_changed(rows: Deviations, found: Departures, outcome: int, harm: int) -> bool:
    """Often far out, or very far out for a while, or often rare, or shifted as a whole."""
    shifted = found.p_value[outcome] < OUTCOME_P_VALUE
    if harm * found.change[outcome] < 0:
        # It got better, unless its name misleads, so a few odd rows are not enough.
        return bool(found.plain_size[outcome] >= 1.5 * CLEAR_SIZE or shifted)
    return bool(
        rows.outlying.mean() >= 0.1
        or (rows.outlying.sum() >= 3 and found.plain_size[outcome] >= CLEAR_SIZE)
        or rows.rare.sum() >= max(2, rows.rare.size / 4)
        or shifted
    )


def _stopped(normal: Floats, incident: Floats) -> Mask:
    seen = ~np.isnan(np.hstack([normal[:, -2 * STEADY_ROWS :], incident]))
    silence = np.argmax(seen[:, ::-1], axis=1)
    before = seen.shape[1] - 1 - silence[:, None] - np.arange(STEADY_ROWS)
    steady = np.take_along_axis(seen, before, axis=1).all(axis=1) & (before[:, -1] >= 0)
    stopped: Mask = steady & (silence >= max(MIN_SILENT_ROWS, incident.shape[1] / 2))
    return stopped


def _new_pods(split: Split, found: Departures, enough: int) -> list[tuple[Ints, Ints]]:
    """Pods too young for a baseline, each group with all the pods that report the same metric."""
    young = (found.normal_rows < enough) & (found.incident_rows > 0)
    if not young.any():
        return []
    workloads = defaultdict(list)
    for position, series in enumerate(split.window.series):
        if series.pod is not None:
            workloads[series.service, series.metric].append(position)
    groups = map(np.array, workloads.values())
    return [(pods[young[pods]], pods) for pods in groups if young[pods].any()]


def _pooled(pods: Floats) -> Floats:
    """One pod's value for each row, taking the pods in turn so that their spread is kept."""
    rows = np.arange(pods.shape[1])
    pooled: Floats = np.sort(pods, axis=0)[rows % np.maximum(shift.present(pods.T), 1), rows]
    return pooled
