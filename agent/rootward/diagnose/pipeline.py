"""The one way from a window of scraped series to a diagnosis, live or from a table."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rootward.baseline.derive import derived
from rootward.baseline.derive.rollouts import rollouts_near
from rootward.baseline.moments import StoredMoments
from rootward.baseline.window import Window
from rootward.detect.onset import find_onset
from rootward.diagnose import weights
from rootward.diagnose.conclusion import conclude
from rootward.diagnose.coverage import with_explained
from rootward.diagnose.explained import explained_in
from rootward.diagnose.incident import Incident
from rootward.diagnose.scene import Scene
from rootward.diagnose.split import Split
from rootward.diagnose.structure import learned_structure
from rootward.model.brevity import shortened
from rootward.model.errors import InputError, suggest
from rootward.model.methods import AncestorStep, Method
from rootward.model.verdict import Diagnosis
from rootward.stats.shift import present
from rootward.topology.calls import calls_in
from rootward.topology.placement import Placement

MIN_BASELINE_ROWS = 8
_NONE_STORED = StoredMoments()


def diagnose(
    window: Window,
    outcome: str,
    *,
    start: float | None = None,
    alert: float | None = None,
    graph: Sequence[tuple[str, str]] = (),
    method: Method = "auto",
    ancestors: AncestorStep | None = None,
    moments: StoredMoments | None = None,
) -> Diagnosis:
    """Ranks what may have changed the series named `outcome`. See `scene_of` for the arguments."""
    stored = moments or _NONE_STORED
    scene = scene_of(window, outcome, start, alert, graph, method, ancestors, stored)
    if isinstance(scene, Diagnosis):
        return scene
    return with_explained(conclude(scene, weights.shipped()), scene.incident, stored)


def scene_of(
    window: Window,
    outcome: str,
    start: float | None = None,
    alert: float | None = None,
    graph: Sequence[tuple[str, str]] = (),
    method: Method = "auto",
    ancestors: AncestorStep | None = None,
    moments: StoredMoments = _NONE_STORED,
) -> Scene | Diagnosis:
    """A diagnosis if there is nothing to rank, which says why.

    The window is as scraped, and `outcome` names a series of `derived(window)`: one of its own, or
    a statistic such as `request_seconds:p99{job="web"}`. The incident runs from `start` to the
    window's end. Without a start the onset is searched for, back from `alert` if a detector fired.
    `graph` holds (caller, callee) pairs. `ancestors` is by default the method's own.
    """
    comparable = derived(window, [outcome])
    names = [series.name for series in comparable.series]
    if outcome not in names:
        raise InputError(f"no series to explain is named {outcome!r}{suggest(outcome, names)}")
    at = names.index(outcome)
    split = _split(comparable, at, start, alert)
    if isinstance(split, Diagnosis):
        return split
    calls = calls_in(window.series, graph)
    incident = Incident(split, at, calls)
    explained = explained_in(incident, None if method == "shift" else moments)
    structure = learned_structure(incident, method, ancestors, moments)
    rollouts = rollouts_near(window, split.time_of(0))
    scene = Scene.of(incident, explained, structure, Placement(window.series), rollouts)
    if method in ("crrc", "crrc-paper"):
        changed = incident.owner[structure.series[structure.changed]]
        kept = [one for one in scene.candidates if one.via in changed and not one.finding]
        return replace(scene, candidates=kept)
    return scene


def _split(
    window: Window, outcome: int, start: float | None, alert: float | None
) -> Split | Diagnosis:
    row = _onset_row(window, outcome, start, alert)
    split = Split.at(window, len(window.times) if row is None else row)
    onset = split.time_of(0) if len(split.incident) else None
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
    return split.cleared(outcome, searched=start is None)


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
