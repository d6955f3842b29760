"""The one way from a window of scraped series to a diagnosis, live or from a table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from msgspec import structs

from rootward.baseline.derive import derived
from rootward.baseline.derive.rollouts import rollouts_in, rollouts_near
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
from rootward.diagnose.unseen import Unseen
from rootward.model.brevity import shortened
from rootward.model.errors import InputError, suggest
from rootward.model.extract import Context, Question, Sampling
from rootward.model.methods import AncestorStep, Method
from rootward.model.verdict import Diagnosis
from rootward.stats.shift import present
from rootward.topology.calls import calls_in
from rootward.topology.placement import Placement

MIN_BASELINE_ROWS = 8
_NONE_STORED = StoredMoments()


@dataclass(frozen=True)
class Inputs:
    window: Window
    """Of series that can be compared over time."""
    question: Question
    context: Context
    placement: Placement

    @classmethod
    def of(
        cls,
        scraped: Window,
        question: Question,
        graph: Sequence[tuple[str, str]] = (),
        alert: float | None = None,
    ) -> "Inputs":
        """`graph` holds (caller, callee) pairs.

        The outcome is a series of `derived(scraped)`: one of its own, or a statistic such as
        `request_seconds:p99{job="web"}`.
        """
        context = Context(alert, calls_in(scraped.series, graph), rollouts_in(scraped))
        window = derived(scraped, [question.outcome])
        return cls(window, question, context, Placement(scraped.series))

    def asking(self, window: Window, start: float) -> "Inputs":
        return replace(self, window=window, question=structs.replace(self.question, start=start))


@dataclass(frozen=True)
class Result:
    """An analysis: what it was given, what it concluded, and what it saw on the way."""

    inputs: Inputs
    diagnosis: Diagnosis
    scene: Scene | None = None
    """None if there was nothing to rank."""


def diagnose(
    window: Window,
    outcome: str,
    *,
    start: float | None = None,
    alert: float | None = None,
    graph: Sequence[tuple[str, str]] = (),
    method: Method = "auto",
    ancestors: AncestorStep | None = None,
    moments: StoredMoments = _NONE_STORED,
) -> Diagnosis:
    """Ranks what may have changed the series named `outcome`. The window is as scraped."""
    question = Question(outcome, start, method, ancestors)
    return analyse(Inputs.of(window, question, graph, alert), moments).diagnosis


def analyse(
    inputs: Inputs,
    moments: StoredMoments = _NONE_STORED,
    sampling_at: Callable[[float], Sampling] | None = None,
) -> Result:
    """In a stream, `sampling_at` tells how the samples have arrived around a given onset."""
    result = _ranked(inputs, moments)
    diagnosis, context = result.diagnosis, inputs.context
    if sampling_at and diagnosis.ranking:
        context = structs.replace(context, sampling=sampling_at(diagnosis.onset or 0))
    if not (context.sampling and diagnosis.ranking):
        return result

    def again(window: Window, start: float) -> Diagnosis:
        return _ranked(inputs.asking(window, start), moments).diagnosis

    checked = Unseen(inputs.window, context.sampling).checked(diagnosis, context.calls, again)
    return Result(replace(inputs, context=context), checked, result.scene)


def scene_of(
    window: Window,
    outcome: str,
    start: float | None = None,
    alert: float | None = None,
    graph: Sequence[tuple[str, str]] = (),
) -> Scene | Diagnosis:
    """What `diagnose` would rank. A diagnosis if there is nothing to rank, which says why."""
    return _scene(Inputs.of(window, Question(outcome, start), graph, alert), _NONE_STORED)


def _ranked(inputs: Inputs, moments: StoredMoments) -> Result:
    scene = _scene(inputs, moments)
    if isinstance(scene, Diagnosis):
        return Result(inputs, scene)
    diagnosis = with_explained(conclude(scene, weights.shipped()), scene.incident, moments)
    return Result(inputs, diagnosis, scene)


def _scene(inputs: Inputs, moments: StoredMoments) -> Scene | Diagnosis:
    window, context, question = inputs.window, inputs.context, inputs.question
    outcome, method, names = question.outcome, question.method, [s.name for s in window.series]
    if outcome not in names:
        raise InputError(f"no series to explain is named {outcome!r}{suggest(outcome, names)}")
    at = names.index(outcome)
    split = _split(window, at, question.start, context.alert)
    if isinstance(split, Diagnosis):
        return split
    incident = Incident(split, at, context.calls)
    explained = explained_in(incident, None if method == "shift" else moments)
    structure = learned_structure(incident, method, question.ancestors, moments)
    rollouts = rollouts_near(context.rollouts, window.times, split.time_of(0))
    scene = Scene.of(incident, explained, structure, inputs.placement, rollouts)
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
