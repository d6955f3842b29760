"""A root cause graph in words, for both the terminal and the page. The headline is `survival`'s."""

from collections.abc import Sequence

from rootward.survival.result import Comparison, Curve, Edge, Effect, Estimate, RootCauseGraph
from rootward.survival.wording.headline import (
    clearest,
    factor,
    has_range,
    leading,
    roots,
    statement,
)
from rootward.survival.wording.measures import age, amount
from rootward.survival.wording.terms import counted, plural, title, verb

_MOST_LEVELS, _MOST_STATEMENTS = 4, 3


def joined(names: Sequence[str], word: str = "and", most: int = 12) -> str:
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} more"]
    return f" {word} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def opening(graph: RootCauseGraph) -> list[str]:
    """What follows the headline: the size of the next roots, and how sure it is that they are."""
    if not graph.root_causes:
        return [f"Tested: {joined(graph.variables)}."]
    first = leading(graph)
    others = [effect for effect in roots(graph)[:_MOST_STATEMENTS] if effect is not first]
    return [*(f"{statement(graph, effect)}." for effect in others), *_roots(graph)]


def _roots(graph: RootCauseGraph) -> list[str]:
    open_roots = {name for group in graph.unsettled for name in group}
    sure = [name for name in graph.root_causes if name not in open_roots]
    kind = "Root cause" if sure[:1] == [*graph.root_causes[:1]] else "Other root cause"
    said = {sure[0]: f"{kind}{'s' * (len(sure) > 1)}: {joined(sure, most=6)}."} if sure else {}
    for first, *others in graph.unsettled:
        if others[0] in graph.root_causes:
            said[first] = (
                f"A root cause is among {joined([first, *others])}. They go together, and the data "
                "don't show which leads to which."
            )
        else:
            said[first] = (
                f"Probable root cause: {first}. The data can't rule out that it follows from "
                f"{joined(others, 'or')}."
            )
    return [said[name] for name in graph.root_causes if name in said]


def census(graph: RootCauseGraph) -> str:
    terms, share, since = graph.terms, graph.overall.failed_by, graph.overall.since
    late = f" ({graph.late_entries:,} entered late)" if graph.late_entries else ""
    said = f"Of {counted(terms, graph.units)}{late}, {graph.events:,} {verb(terms).past}"
    if share is None:
        return f"{said}."
    among = f" of those that reach age {age(terms, since)}" if since else ""
    return f"{said}; {percent(share)}{among} {verb(terms).present} by age {age(terms, graph.at)}."


def group(graph: RootCauseGraph, name: str, curve: Curve) -> str:
    if curve.bounds is None:
        return curve.label
    for digits in (3, 5, 8):
        ends = {end for other in graph.curves[name] for end in other.bounds or ()} - {None}
        written = {end: amount(graph.terms, name, end or 0, digits) for end in ends}
        if len(set(written.values())) == len(ends):
            break
    low, high = map(written.get, curve.bounds)
    if low and high:
        return low if low == high else f"{low} to {high}"
    return f"over {low}" if low else f"up to {high}"


def fate(graph: RootCauseGraph, curve: Curve) -> str:
    """Of a curve's group."""
    terms = graph.terms
    said, since = counted(terms, curve.units), age(terms, curve.since)
    if curve.failed_by is None:
        return said + (f", from age {since}" if curve.since else "")
    ages = f"between {since} and" if curve.since else "by"
    said += f", {percent(curve.failed_by)} {verb(terms).present} {ages} {age(terms, graph.at)}"
    return said + (f" ({curve.at_risk:,} at risk then)" if graph.late_entries else "")


def question(graph: RootCauseGraph) -> str:
    """What the effects answer."""
    return f"How many times as often {plural(graph.terms.unit)} {verb(graph.terms).present}"


def ranked(graph: RootCauseGraph) -> list[Effect]:
    """The headline's first, and then the other roots."""
    first = leading(graph)
    return sorted(
        graph.effects, key=lambda e: (e is not first, e.variable not in graph.root_causes)
    )


def details(graph: RootCauseGraph) -> list[str]:
    if not graph.direct_causes:
        return list(graph.notes)
    quantity = "Each figure is a hazard ratio: the total effect, by every path."
    if any(effect.through for effect in graph.effects):
        quantity += " “All else equal” holds the mediators fixed, so it misses what they carry."
    trend = "No sign that a hazard ratio changes with age."
    if varying := [c.variable for c in graph.proportional_hazards if not c.proportional]:
        trend = (
            f"Hazards are not proportional for {joined(varying)}: the ratio changes with age, "
            "and the figure given is an average."
        )
    return [quantity, trend, *graph.notes]


def role(graph: RootCauseGraph, effect: Effect) -> str:
    ways = ["directly"] * (effect.variable in graph.direct_causes)
    if effect.through:
        ways.append(f"through {joined([title(graph, name) for name in effect.through], most=4)}")
    return f"acts {' and '.join(ways)}" if ways else "may act through an undirected edge"


def basis(effect: Effect) -> str:
    parts = [f"Adjusted for {joined(effect.adjusted_for)}."] if effect.adjusted_for else []
    if any(map(has_range, shown(effect))):
        others = [name for edge in effect.assumes for name in edge if name != effect.variable]
        parts = [f"A range, since it may cause or follow from {joined(others, 'or', 5)}."]
    if len(effect.comparisons) > _MOST_LEVELS:
        parts.append(f"Shows the clearest differences among its {len(effect.levels) + 1} levels.")
    return " ".join(parts)


def shown(effect: Effect) -> list[Comparison]:
    first = clearest(effect)
    chosen = sorted(effect.comparisons, key=lambda one: one is not first)[:_MOST_LEVELS]
    return sorted(chosen, key=lambda one: one.is_rare)


def sides(graph: RootCauseGraph, effect: Effect, comparison: Comparison) -> str:
    if (change := comparison.change) is None:
        return f"{comparison.level} vs {comparison.baseline}"
    size = amount(graph.terms, effect.variable, abs(change))
    return f"{size} {'more' if change > 0 else 'less'}"


def ends(comparison: Comparison) -> tuple[Estimate, Estimate]:
    """The least and the most that its effect may be, which are one where the graph settles it."""
    if has_range(comparison):
        return comparison.least, comparison.most
    return comparison.total, comparison.total


def size(comparison: Comparison) -> str:
    return " to ".join(dict.fromkeys(map(ratio, ends(comparison))))


def interval(comparison: Comparison) -> str:
    least, most = ends(comparison)
    return f"{factor(least.interval[0])} to {factor(most.interval[1])}"


def all_else_equal(effect: Effect, comparison: Comparison) -> Estimate | None:
    """Only where mediators set it apart from the total."""
    return comparison.all_covariates if effect.through else None


def asides(graph: RootCauseGraph, effect: Effect, comparison: Comparison) -> list[str]:
    said = [f"only {counted(graph.terms, min(comparison.units))}"] if comparison.is_rare else []
    if not comparison.is_bounded:
        said.append("may be far more")
    if direct := all_else_equal(effect, comparison):
        said.append(f"all else equal {ratio(direct)}")
    return said


def ratio(estimate: Estimate) -> str:
    return f"\N{MULTIPLICATION SIGN}{factor(estimate.log_hazard_ratio)}"


def percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.0995 or not share else f"{100 * share:.2g}%"


def link(edge: Edge) -> str:
    return f"{edge.source} {'→' if edge.directed else '—'} {edge.target}"
