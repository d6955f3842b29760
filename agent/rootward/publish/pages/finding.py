"""The page of one scope's lifetimes: its root cause graph, or why there is none."""

from rootward.publish.pages.rendering import render
from rootward.publish.pages.survival import survival_page
from rootward.publish.text.finding import annotated, basis
from rootward.survival.tracking.explanation import warnings
from rootward.survival.tracking.finding import Finding


def lifetimes_page(finding: Finding, index_url: str | None = None) -> str:
    if finding.graph is None:
        return render("lifetimes.html", finding=finding, basis=basis(finding), index_url=index_url)
    graph = annotated(finding, finding.graph)
    return survival_page(graph, index_url, finding.title, warnings(finding.census))
