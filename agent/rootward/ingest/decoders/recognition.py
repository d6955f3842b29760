"""Names the format of a record that its topic's decoder could not read."""

import math
import re

from rootward.baseline.series_table import SeriesTable
from rootward.config.schema import Config
from rootward.ingest.decoders import DECODERS, decoder_for

PROMETHEUS_TEXT = "the Prometheus text format, which is not supported"

_LARGEST_TRIAL = 2 * 1024 * 1024
_PROMETHEUS_LINE = re.compile(
    rb"\s*+(# (HELP|TYPE) |[a-zA-Z_:][\w:]*+(\{.*\})? ([-+\d.eE]++|NaN|[-+]Inf)( -?\d++)?\r?$)",
    re.MULTILINE,
)


def likely_format(record: bytes, config: Config) -> str | None:
    """The first format whose decoder finds samples in the record and no fault."""
    if _PROMETHEUS_LINE.match(record):
        return PROMETHEUS_TEXT
    if len(record) > _LARGEST_TRIAL:
        return None
    for name in DECODERS:
        # A table of its own, so that a trial leaves no series behind.
        decoder = decoder_for(name, SeriesTable(config, lambda _: False), config)
        decoded = decoder.decode([record], [math.nan])
        if decoded.samples.size and all(f.reason == "unsupported" for f in decoded.faults):
            return name
    return None
