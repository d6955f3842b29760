"""Edges that the user requires or forbids."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

from rootward.model.errors import InputError

Arrow = tuple[str, str]
"""A cause and its effect."""


@dataclass(frozen=True)
class Knowledge:
    required: frozenset[Arrow]
    forbidden: frozenset[Arrow]

    def joins(self, one: str, other: str) -> bool:
        return (one, other) in self.required or (other, one) in self.required

    def parts(self, one: str, other: str) -> bool:
        return (one, other) in self.forbidden and (other, one) in self.forbidden


def knowledge_of(
    required: Iterable[Arrow], forbidden: Iterable[Arrow], names: Collection[str], outcome: str
) -> Knowledge:
    """Adds that the outcome causes nothing, and refuses contradictions."""
    knowledge = Knowledge(
        frozenset(required), frozenset([*forbidden, *((outcome, name) for name in names)])
    )
    order = TopologicalSorter[str]()
    for cause, effect in sorted(knowledge.required):
        edge = f"the required edge {cause!r} -> {effect!r}"
        if cause == outcome:
            raise InputError(f"{edge} starts at the failure, which comes after every covariate")
        if (cause, effect) in knowledge.forbidden:
            raise InputError(f"{edge} is also forbidden")
        if absent := [name for name in (cause, effect) if name not in names and name != outcome]:
            raise InputError(f"{edge} needs {absent[0]!r}, which is not a usable covariate")
        order.add(effect, cause)
    try:
        order.prepare()
    except CycleError as error:
        raise InputError(f"the required edges form a cycle: {' -> '.join(error.args[1])}") from None
    return knowledge
