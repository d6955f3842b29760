"""The error that users can put right themselves."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import get_args


class InputError(ValueError):
    """Bad input or config. The message is one line that names the cause."""


def suggest(word: str, known: Iterable[str], most: int = 3) -> str:
    """A clause that offers the near misses of `word`, or nothing if there are none."""
    spellings = {name.casefold(): name for name in known}
    near = get_close_matches(word.casefold(), spellings, n=most)
    return f"; did you mean {' or '.join(repr(spellings[name]) for name in near)}?" if near else ""


def check_choice(name: str, given: str, literal: object) -> None:
    if given not in (allowed := get_args(literal)):
        raise InputError(f"{name} must be one of {', '.join(map(repr, allowed))}, not {given!r}")


def needs_extra(name: str) -> str:
    """By path, since the name `rootward` on PyPI is not this project's."""
    return f"needs the `{name}` extra; in a clone of Rootward, run: pip install '.[{name}]'"
