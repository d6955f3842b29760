"""Rootward ranks the root causes of an SLO breach from metrics alone."""

from typing import TYPE_CHECKING

from rootward.errors import InputError

if TYPE_CHECKING:
    from rootward.api import analyze
    from rootward.selection import select
    from rootward.survival_api import root_cause_graph

__all__ = ["InputError", "analyze", "root_cause_graph", "select"]


def __getattr__(name: str) -> object:
    # On first use, so that the command line starts without pandas.
    if name == "analyze":
        from rootward.api import analyze

        return analyze
    if name == "select":
        from rootward.selection import select

        return select
    if name == "root_cause_graph":
        from rootward.survival_api import root_cause_graph

        return root_cause_graph
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
