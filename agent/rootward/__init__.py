"""Rootward ranks the root causes of an SLO breach from metrics alone."""

from typing import TYPE_CHECKING

from rootward.errors import InputError

if TYPE_CHECKING:
    from rootward.api import analyze

__all__ = ["InputError", "analyze"]


def __getattr__(name: str) -> object:
    # On first use, so that the command line starts without pandas.
    if name == "analyze":
        from rootward.api import analyze

        return analyze
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
