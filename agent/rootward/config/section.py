"""What the parts of the config schema share."""

from msgspec import Struct


class KeyFaultError(ValueError):
    """A fault in one key of the section being checked."""

    def __init__(self, key: str, problem: str) -> None:
        super().__init__(f"`{key}` {problem}")


class Section(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass
