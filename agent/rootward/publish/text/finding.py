"""A finding about lifetimes in words: its graph, and what the graph was made from."""

from msgspec.structs import replace

from rootward.publish.text.survival import survival_text
from rootward.publish.text.units import moment, span
from rootward.publish.text.verdict import printable
from rootward.survival.result import RootCauseGraph
from rootward.survival.tracking.finding import Finding


def basis(finding: Finding) -> list[str]:
    subject, census = finding.subject, finding.census
    return [
        f"A unit fails when {subject.failure} is first above zero. Its covariates come from its "
        f"first {span(subject.early)}. Ages are in seconds.",
        f"Up to {moment(finding.time)}, {census.failed:,} units failed, and {census.censored:,} "
        "left or were still running.",
        f"Left out {census.failed_early:,} units that failed inside the early window, "
        f"{census.too_young:,} that left inside it or are still in it, and {census.unknown_age:,} "
        "of unknown age.",
    ]


def annotated(finding: Finding, graph: RootCauseGraph) -> RootCauseGraph:
    return replace(graph, notes=(*basis(finding), *graph.notes))


def lifetimes_text(finding: Finding) -> str:
    opening = printable(f"{finding.title}: {finding.reason}")
    if finding.graph:
        return f"{opening}\n\n{survival_text(annotated(finding, finding.graph))}"
    return "\n  ".join([opening, *map(printable, basis(finding))])
