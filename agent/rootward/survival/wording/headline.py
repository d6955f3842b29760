"""What a root cause does to the units, in one sentence."""

import math

from rootward.survival.result import Comparison, Effect, RootCauseGraph
from rootward.survival.wording.measures import amount, number
from rootward.survival.wording.terms import counted, plural, resource, title, verb
from rootward.topology.words import of_metric

_RUN_ON = {"image", "version", "release", "kernel", "firmware", "node", "host"}
_ALIKE = math.log(1.1)
_LARGEST_LOG = math.log(1e6)
_MOST_OF_IT, _PART_OF_IT = 0.7, 0.25


def headline(graph: RootCauseGraph) -> str:
    """Of the strongest root cause whose size is known. It has no full stop."""
    if effect := leading(graph):
        return statement(graph, effect)
    units, fail = plural(graph.terms.unit), verb(graph.terms).present
    if not graph.root_causes:
        return f"Nothing that was recorded is shown to affect how often {units} {fail}"
    return f"How often {units} {fail} depends on {title(graph, graph.root_causes[0])}"


def roots(graph: RootCauseGraph) -> list[Effect]:
    return [effect for effect in graph.effects if effect.variable in graph.root_causes]


def leading(graph: RootCauseGraph) -> Effect | None:
    return next(filter(clearest, roots(graph)), None)


def clearest(effect: Effect) -> Comparison | None:
    """Of those that show a difference between groups that are large enough."""
    return next((c for c in effect.comparisons if not c.is_rare and c.total.interval[0] > 0), None)


def has_range(comparison: Comparison) -> bool:
    """Whether the direction of undirected edges matters to its size."""
    return comparison.most.log_hazard_ratio - comparison.least.log_hazard_ratio > _ALIKE


def factor(log_ratio: float, digits: int = 2) -> str:
    if abs(log_ratio) > _LARGEST_LOG:
        return f"1e{log_ratio / math.log(10):.0f}"
    ratio = math.exp(log_ratio)
    # Two digits would make 1 of 1.04.
    return number(ratio, max(digits, 3) if 1 < ratio < 1.1 else digits)


def statement(graph: RootCauseGraph, effect: Effect) -> str:
    terms, comparison = graph.terms, clearest(effect) or effect.comparisons[0]
    which, others = _groups(graph, effect.variable, comparison)
    units, fail, may_fail = plural(terms.unit), verb(terms).present, verb(terms).possible
    worse = f"{units[0].upper()}{units[1:]} {which}"
    than, as_ = (f" {word} {others}" if others else "" for word in ("than", "as"))
    if comparison.is_rare:
        few = counted(terms, min(comparison.units))
        return f"{worse} {may_fail} more often{than}, but with only {few} it is not clear how much"
    if not clearest(effect):
        return f"The size of the effect of {title(graph, effect.variable)} is not clear"
    least, most = (factor(end.log_hazard_ratio) for end in (comparison.least, comparison.most))
    if not comparison.is_bounded:
        how = f"{fail} far more often{than}"
    elif not has_range(comparison):
        how = f"{fail} {factor(comparison.total.log_hazard_ratio)} times as often{as_}"
    elif comparison.least.interval[0] > 0:
        how = f"{fail} {least} to {most} times as often{as_}"
    else:
        how = f"{may_fail} up to {most} times as often{as_}"
    return f"{worse} {how}{_because(graph, comparison)}"


def _groups(graph: RootCauseGraph, name: str, comparison: Comparison) -> tuple[str, str]:
    """The units that fare worse, and those that they are compared with unless that is plain."""
    if (change := comparison.change) is not None:
        size = amount(graph.terms, name, abs(change))
        if used := resource(graph, name):
            return f"that use {size} {'more' if change > 0 else 'less'} {used}", ""
        return f"whose {name} is {size} {'higher' if change > 0 else 'lower'}", ""
    level, baseline = comparison.level or "", comparison.baseline or ""
    if _RUN_ON.isdisjoint(of_metric(name)[-1:]):
        return f"whose {name} is {level}", f"those whose {name} is {baseline}"
    repository, _, tag = level.rpartition(":")
    if repository and baseline.startswith(f"{repository}:"):
        image = f"{repository.rpartition('/')[2]}:{tag}"
        return f"on {image}", f"on {baseline.removeprefix(f'{repository}:')}"
    worse, better = (
        one if name in of_metric(one) else f"{name} {one}" for one in (level, baseline)
    )
    return f"on {worse}", f"on {better}"


def _because(graph: RootCauseGraph, comparison: Comparison) -> str:
    if not (mediator := comparison.mediator) or mediator.share < _PART_OF_IT:
        return ""
    name, shift = mediator.variable, mediator.shift
    if shift is None:
        why = f"they differ in {name}"
    elif used := resource(graph, name):
        why = f"they use {'more' if shift > 0 else 'less'} {used}"
    else:
        why = f"their {name} is {'higher' if shift > 0 else 'lower'}"
    doubt = "probably " * has_range(comparison)
    if mediator.share < _MOST_OF_IT:
        doubt = "perhaps " * has_range(comparison) + "partly "
    return f", {doubt}because {why}"
