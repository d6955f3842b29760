"""What the agent publishes about one scope's lifetimes."""

from typing import Literal

import msgspec

from rootward.model.status import GraphCause, GraphState, GraphStatus
from rootward.survival.result import RootCauseGraph, Terms
from rootward.survival.tracking.units import Census
from rootward.survival.wording.terms import noun_of

MOST_EXPORTED_CAUSES = 10


class Subject(msgspec.Struct, frozen=True):
    """What is being studied, as the config has it."""

    unit: str
    failure: str
    early: float

    @property
    def terms(self) -> Terms:
        """Of several labels the last names the unit, as in `host,device`."""
        unit = noun_of(self.unit.rpartition(",")[2])
        return Terms(unit=unit, event=self.failure, age_unit="seconds")


class Finding(msgspec.Struct, frozen=True, kw_only=True):
    schema: int = 1
    kind: Literal["root_cause_graph"] = "root_cause_graph"
    subject: Subject
    scope: str | None
    time: float
    """The last row that it includes."""
    status: GraphState
    reason: str
    census: Census
    graph: RootCauseGraph | None = None
    """Its ages are in seconds."""

    @property
    def key(self) -> str:
        return self.subject.unit if self.scope is None else f"{self.subject.unit}/{self.scope}"

    @property
    def title(self) -> str:
        where = "" if self.scope is None else f" in {self.scope}"
        return f"Lifetimes by {self.subject.unit}{where}"

    def to_json(self) -> bytes:
        return msgspec.json.encode(self)

    def summary(self) -> GraphStatus:
        causes = _causes(self.graph) if self.graph else ()
        census = msgspec.structs.asdict(self.census)
        return GraphStatus(self.scope, self.status, self.time, census, causes)


def _causes(graph: RootCauseGraph) -> tuple[GraphCause, ...]:
    def role(name: str) -> str:
        if name in graph.root_causes:
            return "root"
        return "direct" if name in graph.direct_causes else "indirect"

    effects = sorted(graph.effects, key=lambda effect: effect.variable not in graph.root_causes)
    return tuple(
        GraphCause(e.variable, e.level or "", role(e.variable), e.log_hazard_ratio * e.step)
        for e in effects[:MOST_EXPORTED_CAUSES]
    )
