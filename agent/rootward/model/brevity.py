"""Making names and numbers shorter without making different ones look the same."""

from zlib import crc32

_MOST_NINES = 7
"""Beyond that, a value differs from a whole by the rounding of the stored samples."""


def shortened(name: str, longest: int = 120) -> str:
    """Keeps both ends. A checksum stands for the middle, where two names may differ too.

    >>> [shortened("a" * 20 + middle + "z" * 20, 22) for middle in ("east", "west")]
    ['aaaaaaaaaaa…d1f6…zzzzz', 'aaaaaaaaaaa…c357…zzzzz']
    """
    if len(name) <= longest:
        return name
    cut = f"…{crc32(name.encode(errors='surrogatepass')) & 0xFFFF:04x}…"
    tail = (longest - len(cut)) // 3
    return f"{name[: longest - len(cut) - tail]}{cut}{name[len(name) - tail :]}"


def digits_short_of_whole(value: float, digits: int) -> int:
    """As many more digits as keep a value from being rounded up to 1 or 100.

    >>> f"{99.99:.{digits_short_of_whole(99.99, 3)}g}"
    '99.99'
    """
    for enough in range(digits, _MOST_NINES + 1):
        rounded = float(f"{value:.{enough}g}")
        if rounded not in (1, 100) or rounded <= value:
            return enough
    return digits
