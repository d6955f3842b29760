"""A verdict with the data behind it: all that a report needs."""

from dataclasses import dataclass

from msgspec import Struct, field

from rootward.model.arrays import Floats, Mask
from rootward.model.extract import Extract
from rootward.model.series import Series
from rootward.model.verdict import Verdict


@dataclass(frozen=True)
class ChartData:
    """The outcome first, then the series in evidence, then as many others as there is room for."""

    times: Floats
    series: tuple[Series, ...]
    values: Floats
    """`[series, row]`, with NaN for gaps. Counters are rates."""
    normal: Mask
    """False for the rows of earlier incidents."""


class Report(Struct, frozen=True):
    verdict: Verdict
    chart_data: ChartData | None = field(name="exhibit")
    """None if the analysis failed, or the data is no longer held."""
    extract: Extract | None = None
    """For the download. It stays as it was at the analysis, while the charts go on."""
