"""Rootward ranks the root causes of an SLO breach from metrics alone."""

from typing import TYPE_CHECKING

from rootward.model.errors import InputError

if TYPE_CHECKING:
    from rootward.api.analyze import analyze
    from rootward.api.root_cause_graph import root_cause_graph
    from rootward.api.select import select

__all__ = ["InputError", "analyze", "root_cause_graph", "select"]


def __getattr__(name: str) -> object:
    # On first use, so that the command line starts without pandas.
    if name == "analyze":
        from rootward.api.analyze import analyze

        return analyze
    if name == "select":
        from rootward.api.select import select

        return select
    if name == "root_cause_graph":
        from rootward.api.root_cause_graph import root_cause_graph

        return root_cause_graph
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
