"""What the agent has found in the series that it holds, and what it has not."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Unmatched:
    """A selector that matches no series in any scope."""

    slo: str
    selector: str
    hint: str | None
    """What comes nearest to it, as a clause."""
    counts_errors: bool = False
    """It is an SLO's `bad`, which may well match nothing until the first error."""


@dataclass(frozen=True)
class Measure:
    """What gives an SLO's value and limits their unit."""

    metric: str
    unit: str | None = None
    per_second: bool = False


@dataclass(frozen=True)
class Inventory:
    workloads: frozenset[str] = frozenset()
    nodes: frozenset[str] = frozenset()
    calls: frozenset[tuple[str, str]] = frozenset()
    unmatched: tuple[Unmatched, ...] = ()
    measures: Mapping[str, Measure] = field(default_factory=dict)
    """By the SLO's name."""

    @staticmethod
    def joined(parts: Sequence["Inventory"]) -> "Inventory":
        """A selector is unmatched only if it is so in every part."""
        each = [{(one.slo, one.selector): one for one in part.unmatched} for part in parts]
        everywhere = [key for key in each[0] if all(key in own for own in each)] if each else []
        return Inventory(
            frozenset().union(*(part.workloads for part in parts)),
            frozenset().union(*(part.nodes for part in parts)),
            frozenset().union(*(part.calls for part in parts)),
            tuple(
                max((own[key] for own in each), key=lambda one: bool(one.hint))
                for key in everywhere
            ),
            {slo: measure for part in parts for slo, measure in part.measures.items()},
        )
