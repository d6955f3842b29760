"""InfluxDB line protocol, which is Telegraf's default."""

import re
from collections.abc import Sequence
from typing import Any

from rootward.ingest.decoders.base import Identity
from rootward.ingest.decoders.plain_lines import KEY, number, read_plain_lines
from rootward.ingest.decoders.sample_buffer import BAD_INPUT, Decoded, SampleBuffer, check_count
from rootward.ingest.decoders.telegraf import TelegrafDecoder
from rootward.model.times import unix_seconds

# The quantifiers are possessive, so that a bad line fails without backtracking.
_STRING = rb'"(?:[^"\\]++|\\(?s:.))*+"(?![^,\s])'
_NAME = rb"(?:[^\\ ,=\n]++|\\[ ,=]?+)*+"
_LINE = re.compile(
    rb"""\s*+ (?: \#.*+
        | (?P<head> (?:[^\\ \n]++|\\[ ]?+)*+ ) [ ]*+
          (?P<fields> (?:[^\\ =\r\n]++|\\[ =]?+|=(?:%s)?+)*+ )
          (?P<time> .*+ ) )"""
    % _STRING,
    re.VERBOSE,
)
_FIELD = re.compile(rb"(?!\Z)(%s)(?:=(%s|[^,]*+))?+,?+" % (_NAME, _STRING))
_TAG_START = re.compile(r"(?<!\\),")
_TAG_VALUE_START = re.compile(r"(?<!\\)=")
# Telegraf writes a tab as `\t` but doesn't double a backslash, so `C:\temp` is left as it is.
_ESCAPE = re.compile(r"\\([ ,=])")


class TelegrafLineDecoder(TelegrafDecoder):
    def decode(self, records: Sequence[bytes], record_times: Sequence[float]) -> Decoded:
        plain, others = read_plain_lines(records, self._table.shortcuts)
        return Decoded.joined(plain, self._read_each(others, records, record_times))

    def _read(self, raw: bytes, buffer: SampleBuffer) -> None:
        check_count(raw.count(b"\n"))
        for line in _LINE.finditer(raw):
            head, fields, stamp = line.groups()
            if not head:
                continue
            try:
                if b"=" not in fields:
                    raise ValueError("a line is not `measurement,tags fields time`")
                time = unix_seconds(_time(stamp)) if stamp.strip() else buffer.record_time
                self._add_fields(buffer, (KEY, head), *_numbers(fields, buffer), time)
            except BAD_INPUT as error:
                buffer.skip(error)

    def _identify(self, key: tuple[Any, ...]) -> Identity:
        measurement, *tags = _TAG_START.split(key[1].decode(), self._config.limits.labels + 1)
        pairs = [_TAG_VALUE_START.split(tag, 1) for tag in tags]
        if not all(len(pair) == 2 and pair[0] for pair in pairs):
            raise ValueError("a tag is not `key=value`")
        return _unescaped(measurement), {_unescaped(k): _unescaped(v) for k, v in pairs}, None

    def _field_name(self, raw: bytes) -> str:
        return _unescaped(raw.decode())


def _time(stamp: bytes) -> float:
    try:
        return float(stamp)
    except ValueError:
        raise ValueError("a line's fields are followed by something other than a time") from None


def _numbers(fields: bytes, buffer: SampleBuffer) -> tuple[list[bytes], list[float]]:
    check_count(fields.count(b","))
    names, values = [], []
    for name, text in _FIELD.findall(fields):
        if len(text) > 1 and text[:1] == text[-1:] == b'"':
            continue
        try:
            values.append(number(text))
            names.append(name)
        except ValueError:
            buffer.skip(ValueError("a field is not `key=value`, with a number, boolean or string"))
    return names, values


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(r"\1", text)
