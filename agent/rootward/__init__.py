"""Rootward ranks the root causes of an SLO breach from metrics alone."""

from typing import TYPE_CHECKING

from rootward.errors import InputError

if TYPE_CHECKING:
    from rootward.api import analyze
    from rootward.selection import select

__all__ = ["InputError", "analyze", "select"]


def __getattr__(name: str) -> object:
    # On first use, so that the command line starts without pandas.
    if name == "analyze":
        from rootward.api import analyze

        return analyze
    if name == "select":
        from rootward.selection import select

        return select
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
