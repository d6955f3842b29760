"""Finds a column by name, whatever its letter case and spacing."""

import re
import unicodedata
from collections.abc import Sequence

from rootward.model.errors import InputError


def folded(name: str) -> str:
    """The same for `Disk wait`, `disk_wait` and ` DISK-WAIT`."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", name).strip().casefold())


def find_name(wanted: str, names: Sequence[str]) -> int | None:
    """The position of a name. An exact match wins over a loose one."""
    if wanted in names:
        return names.index(wanted)
    loose = folded(wanted)
    found = [at for at, name in enumerate(names) if folded(name) == loose]
    if len(found) > 1:
        raise InputError(f"{wanted!r} could be {names[found[0]]!r} or {names[found[1]]!r}")
    return found[0] if found else None
