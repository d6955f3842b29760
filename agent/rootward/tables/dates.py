"""One date and time, however it is spelt."""

import re
import unicodedata
from datetime import datetime, timedelta, timezone
from typing import Literal, NamedTuple

DateOrder = Literal["dmy", "mdy", "ymd"]

_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july", "august", "september"),
    *("october", "november", "december"),
)
_FILLERS = re.compile(r"(mon|tue|wed|thu|fri|sat|sun)[a-z]*|t|at|st|nd|rd|th|[年月日]")
_OFFSET = r"([-+])(\d\d?):?(\d\d)?"
_CLOCK = re.compile(
    r"(?<!\d)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?(?!\d)"
    r" ?(?:(?P<half>[ap])\.?m\b\.?)?"
    rf" ?(?:(?:utc|gmt)?(?P<offset>{_OFFSET}))?"
    r" ?(?P<zone>(?:z|utc|msk|[a-z]{1,4}t)\b)?(?: ?\(.*\)|\[.*\])?"
)
_LONGEST = 100


class Spelt(NamedTuple):
    moment: datetime
    """With a zone only if the text has an offset or says UTC."""
    abbreviation: str = ""
    """Such as CEST. It stands for different offsets in different countries."""


def read_date(text: str, order: DateOrder) -> Spelt | None:
    """`order` applies only to dates such as 01/02/2026, which do not show their own."""
    if len(text) > _LONGEST:
        return None
    try:
        return Spelt(datetime.fromisoformat(text))
    except ValueError:
        pass
    text = " ".join(unicodedata.normalize("NFKC", text).lower().split())
    clock = _CLOCK.search(text)
    try:
        day = _day(_CLOCK.sub(" ", text, count=1), order)
        return _at(day, clock) if clock else Spelt(day)
    except (ValueError, OverflowError):
        return None


def _day(text: str, order: DateOrder) -> datetime:
    numbers = re.findall(r"\d+", text)
    words = [word for word in re.findall(r"[^\W\d]+", text) if not _FILLERS.fullmatch(word)]
    if words:
        [word], [first, last] = words, numbers
        [month] = [n for n, name in enumerate(_MONTHS, 1) if name.startswith(word) and word[2:]]
        year, day = (first, last) if len(first) == 4 else (last, first)
    else:
        places = "ymd" if len(numbers) == 3 and len(numbers[0]) == 4 else order
        parts = dict(zip(places, numbers, strict=True))
        year, month, day = parts["y"], int(parts["m"]), parts["d"]
    if len(year) not in (2, 4):
        raise ValueError(year)
    return datetime(int(year) + (2000 if len(year) == 2 else 0), month, int(day))


def _at(day: datetime, clock: re.Match[str]) -> Spelt:
    hour, second = int(clock["hour"]), float((clock["second"] or "0").replace(",", "."))
    if clock["half"] and hour <= 12:
        hour = hour % 12 + (12 if clock["half"] == "p" else 0)
    moment = day.replace(hour=hour, minute=int(clock["minute"]), second=int(second))
    moment += timedelta(seconds=second % 1)
    if clock["offset"] or clock["zone"] in ("z", "utc", "gmt"):
        return Spelt(moment.replace(tzinfo=fixed_zone(clock["offset"] or "+0")))
    return Spelt(moment, (clock["zone"] or "").upper())


def fixed_zone(offset: str) -> timezone:
    """The zone of `+02:00`, `+0200` or `+2`. Raises `ValueError` for anything else."""
    if not (found := re.fullmatch(_OFFSET, offset)) or int(found[3] or 0) > 59:
        raise ValueError(offset)
    distance = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
    return timezone(distance if found[1] == "+" else -distance)
