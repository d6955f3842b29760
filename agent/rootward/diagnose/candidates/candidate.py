"""One account of an incident."""

from dataclasses import dataclass

from rootward.model.verdict import EntityKind


@dataclass(frozen=True)
class Candidate:
    """An entity hurts the outcome by way of the service `via`, which may be the entity itself.

    An entity can have several candidates. Its probability is the sum of theirs.
    """

    kind: EntityKind
    name: str
    via: int
    finding: str | None = None
    """Set if it only acts on `via` from outside, and says how."""
    series: tuple[int, ...] = ()
    """Those that show it acting so."""
    load: float = 0
    """Up to 1: how far it multiplies the requests that reach `via`. Negative if only a little."""
    strain: float = 0
    """From 0 to 1: how far a place's own series changed, beyond those of other places."""
    confinement: float = 0
    """From 0 to 1: how plainly the pods in a place fare worse than their siblings elsewhere."""

    @property
    def entity(self) -> tuple[EntityKind, str]:
        return self.kind, self.name
