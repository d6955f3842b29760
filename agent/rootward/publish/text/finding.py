"""A finding about lifetimes in words: its graph, and what the graph was made from."""

from msgspec.structs import replace

from rootward.model.units import moment, span
from rootward.publish.text.survival import survival_text
from rootward.publish.text.verdict import printable
from rootward.survival.result import RootCauseGraph
from rootward.survival.tracking.explanation import warnings
from rootward.survival.tracking.finding import Finding
from rootward.survival.wording.terms import counted, verb


def basis(finding: Finding) -> list[str]:
    subject, census = finding.subject, finding.census
    terms, failed = subject.terms, verb(subject.terms).past
    return [
        f"Each {terms.unit} counts as failed once {subject.failure} is above zero. Its covariates "
        f"come from its first {span(subject.early)}.",
        f"Up to {moment(finding.time)}, {counted(terms, census.failed)} {failed}, and "
        f"{census.censored:,} left or were still running.",
        f"Left out {counted(terms, census.failed_early)} that {failed} inside the early window, "
        f"{census.too_young:,} that left inside it or are still in it, and {census.unknown_age:,} "
        "of unknown age.",
    ]


def annotated(finding: Finding, graph: RootCauseGraph) -> RootCauseGraph:
    return replace(graph, notes=(*basis(finding), *graph.notes))


def lifetimes_text(finding: Finding) -> str:
    if finding.graph:
        text = survival_text(annotated(finding, finding.graph), warnings(finding.census))
        return f"{printable(finding.title)}\n\n{text}"
    return "\n  ".join(map(printable, [f"{finding.title}: {finding.reason}", *basis(finding)]))
