"""What the analysis knows about a series, apart from its values."""

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

Kind = Literal["resource", "latency", "errors", "load", "other"]
Labels = Mapping[str, str]


class Series(Struct, frozen=True, gc=False):
    name: str
    """Unique, and as the user would write it: `web/latency` or `up{service="web"}`."""
    service: str
    metric: str
    """The name without its service or pod, as evidence shows it: `requests_total{code="500"}`."""
    labels: Labels = {}
    pod: str | None = None
    kind: Kind | None = None
    """Set where config or the metric's type settles it; otherwise the name decides."""
