"""Names the format of a record that its topic's decoder could not read."""

import math
import re
from typing import get_args

from rootward.baseline.series_table import SeriesTable
from rootward.config.schema import Config, Format
from rootward.ingest.decoders import decoder_for

PROMETHEUS_TEXT = "the Prometheus text format, which is not supported"

_PROMETHEUS_LINE = re.compile(
    rb"\s*+(# (HELP|TYPE) |[a-zA-Z_:][\w:]*+(\{.*\})? ([-+\d.eE]++|NaN|[-+]Inf)( -?\d++)?\r?$)",
    re.MULTILINE,
)


def likely_format(record: bytes, config: Config) -> str | None:
    """The first format whose decoder finds samples in the record and no fault."""
    if _PROMETHEUS_LINE.match(record):
        return PROMETHEUS_TEXT
    for name in get_args(Format):
        # A table of its own, so that a trial leaves no series behind.
        decoder = decoder_for(name, SeriesTable(config, lambda _: False), config)
        decoded = decoder.decode([record], [math.nan])
        if decoded.samples.size and all(f.reason == "unsupported" for f in decoded.faults):
            return str(name)
    return None
