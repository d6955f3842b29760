"""The answer, as users and their programs receive it."""

from typing import Any, Literal

import msgspec
from msgspec import Struct

from rootward.model.objective import Objective

VerdictStatus = Literal["found", "inconclusive", "insufficient_data"]
Role = Literal["cause", "suspect", "symptom", "bystander"]
State = Literal["firing", "resolved"]
EntityKind = Literal["service", "node", "zone", "dependency", "traffic"]
Need = Literal["call_graph", "history", "later_samples", "more_metrics", "clearer_change"]

AT_OR_BEHIND = "at_or_behind"


class Evidence(Struct, frozen=True, kw_only=True):
    """How one series changed. `before` or `after` is None where it had no values."""

    series: str
    before: float | None
    after: float | None
    name: str
    """The full name of the series, with its service and labels."""
    pod: str | None = None
    per_second: bool = False
    """The values are the rate of a counter."""
    unit: str | None = None
    """As the producer states it, in UCUM: `s`, `ms`, `By`."""
    onset: float | None = None
    """When this series began to change, in Unix seconds, which may be before the outcome did.
    Null if that is not known."""
    title: str | None = None
    """What it measures, for people, with only the labels that tell it from the entity's others."""
    service: str | None = None
    """The service, dependency or node that it is about."""
    alike: tuple["Evidence", ...] = ()
    """For the first entry and other causes: the same measurement on a few more of its pods or
    nodes, where it changed too."""
    siblings: tuple["Evidence", ...] = ()
    """Where a node, zone or pod is blamed: the same measurement elsewhere, the worst few."""


class Rollout(Struct, frozen=True, kw_only=True):
    """A new value of a version label, first seen near the onset."""

    label: str
    before: str
    after: str
    time: float


class RankedService(Struct, frozen=True, kw_only=True):
    kind: EntityKind = "service"
    """What it is. A dependency is called, but not monitored. The kind and the name together
    identify an entry: a service and the traffic into it share a name."""
    service: str
    """The entity's own name, whatever its kind. For traffic, the service where it enters."""
    role: Role
    finding: str = AT_OR_BEHIND
    """What happened there, such as `rollout` or `oom_kill`. Later releases may add others."""
    slice: dict[str, str] | None = None
    """The label values to which the trouble is confined, such as a route, tenant or version."""
    score: float
    """From 0 to 1: its probability among the candidates. In a ranking with no confidence, stored
    by an earlier release, it only gives the order."""
    share: float | None
    evidence: tuple[Evidence, ...]
    pod: str | None = None
    """Set when one pod stands out from the others of its service."""
    path: tuple[str, ...] = ()
    """Its own name, then the services up to the outcome's; empty if the links are not known.
    After a node or zone comes a service that it affects, so that step is not a call."""
    rollout: Rollout | None = None
    pods: int | None = None
    """For the first entry and other causes: on how many pods its first series changed."""
    path_evidence: tuple[Evidence, ...] = ()
    """For a cause: a series of each monitored service between it and the outcome's."""


class Skipped(Struct, frozen=True, kw_only=True):
    """Series left out of the analysis for one reason."""

    reason: str
    count: int
    examples: tuple[str, ...]


class Diagnosis(Struct, frozen=True, kw_only=True):
    """What one analysis concluded."""

    onset: float | None
    status: VerdictStatus
    reason: str
    confidence: float | None = None
    """From 0 to 1: the calibrated probability that the ranking's first entry is the place to look.
    Null without a ranking, and in a verdict stored by an earlier release."""
    outcome: Evidence | None = None
    ranking: tuple[RankedService, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    explained: float | None = None
    """From 0 to 1: the part of the outcome's change that the other series predict, by how they
    relate to it in normal times. Null where that can't be estimated."""
    needs: Need | None = None
    """What is likeliest to settle a verdict that names no cause."""
    normal_until: float | None = None
    """The time of the baseline's last row. Rows just before the onset may be bad already."""


class Verdict(Diagnosis, frozen=True, kw_only=True):
    """A diagnosis, tied to its incident."""

    schema: int = 1
    id: str
    revision: int
    state: State
    slo: str
    alerted: float | None = None
    """When the detector fired, if one did."""
    resolved: float | None = None
    recovered: float | None = None
    """When the outcome was back to normal, in Unix seconds. A burn-rate alert ends much later.
    Null until that is seen."""
    objective: Objective | None = None
    """Null in a verdict from a table, or for an alert that matches no SLO."""
    analysed: float | None = None
    """The time of the last row that the live analysis saw."""
    group: str | None = None
    """The group of replicas that it comes from, if any."""
    scope: str | None = None
    """The value of the scope label, where one SLO definition serves several."""
    alerts: tuple[dict[str, str], ...] = ()
    """The labels of the Alertmanager alerts that are firing for this incident."""

    @property
    def title(self) -> str:
        return f"{self.slo} in {self.scope}" if self.scope else self.slo

    def to_dict(self) -> dict[str, Any]:
        decoded: dict[str, Any] = msgspec.json.decode(self.to_json())
        return decoded

    def to_json(self) -> bytes:
        return msgspec.json.encode(self)
