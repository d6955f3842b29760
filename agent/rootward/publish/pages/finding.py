"""The page of one scope's lifetimes: its root cause graph, or why there is none."""

from msgspec.structs import replace

from rootward.publish.pages.rendering import render
from rootward.publish.pages.survival import survival_page
from rootward.publish.text.finding import annotated, basis
from rootward.survival.tracking.finding import Finding


def lifetimes_page(finding: Finding, index_url: str | None = None) -> str:
    if finding.graph is None:
        return render("lifetimes.html", finding=finding, basis=basis(finding), index_url=index_url)
    graph = annotated(finding, finding.graph)
    notes = (f"{finding.title}: {finding.reason}", *graph.notes)
    return survival_page(replace(graph, notes=notes), index_url)
