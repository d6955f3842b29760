"""One decoder for each record format."""

from importlib import import_module

from rootward.baseline.series_table import SeriesTable
from rootward.config.schema import Format
from rootward.ingest.decoders.base import Decoder

# Imported on use, so that an agent pays only for the parsers that it needs.
_DECODERS: dict[Format, tuple[str, str]] = {
    "prometheus-json": ("prometheus_json", "PrometheusJsonDecoder"),
}


def decoder_for(name: Format, table: SeriesTable) -> Decoder:
    module, decoder_class = _DECODERS[name]
    decoder: Decoder = getattr(import_module(f"{__name__}.{module}"), decoder_class)(table)
    return decoder
