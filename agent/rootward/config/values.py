"""Config values that are more than a plain string or number."""

import os
import re
from pathlib import Path

from rootward.model.errors import InputError

_UNIT_SECONDS = {
    "ns": 1e-9,
    "us": 1e-6,
    "ms": 1e-3,
    "s": 1,
    "m": 60,
    "h": 3600,
    "d": 86400,
    "w": 604800,
}
_PART = r"(\d+(?:\.\d+)?)\s*([num]s|[smhdw])\s*"


class Duration(float):
    """Seconds, written as in Prometheus (`15s`, `1h30m`) or as a number."""

    @classmethod
    def parse(cls, value: object) -> "Duration":
        if type(value) in (int, float) and 0 <= float(str(value)) < float("inf"):
            return cls(str(value))
        if isinstance(value, str) and re.fullmatch(r"\d{1,15}(\.\d+)?", value):
            return cls(value)
        if isinstance(value, str) and re.fullmatch(f"(?:{_PART})+", value):
            return cls(sum(float(n) * _UNIT_SECONDS[unit] for n, unit in re.findall(_PART, value)))
        raise InputError(f"{value!r} is not a duration such as 15s, 5m or 1h30m")


class Address:
    def __init__(self, text: object) -> None:
        found = re.fullmatch(r"(\[[\da-fA-F:.]+\]|[\w.-]*):(\d{1,5})", str(text))
        if not found or int(found[2]) > 65535:
            raise InputError("expected HOST:PORT, such as 127.0.0.1:9092")
        self.host, self.port = found[1].strip("[]"), int(found[2])

    def __repr__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


class Secret:
    """Text that never prints: written in place, as `{env: NAME}` or as `{file: PATH}`."""

    def __init__(self, source: object) -> None:
        self._text = _resolved(source)

    def reveal(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return "<secret>"


def _resolved(source: object) -> str:
    match source:
        case str():
            return source
        case {"env": str(name), **rest} if not rest:
            if not os.environ.get(name):
                raise InputError(f"the environment variable {name} is not set")
            return os.environ[name]
        case {"file": str(path), **rest} if not rest:
            try:
                return Path(path).read_text(encoding="utf-8-sig").rstrip("\r\n")
            except (OSError, UnicodeError) as error:
                raise InputError(f"cannot read {path}: {type(error).__name__}") from None
    raise InputError("expected quoted text, {env: NAME} or {file: PATH}")
