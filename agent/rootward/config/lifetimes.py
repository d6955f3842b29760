"""The `lifetimes` section. `docs/lifetimes.md` explains it."""

from typing import Annotated

from msgspec import Meta

from rootward.config.section import KeyFaultError, Section
from rootward.config.values import Duration
from rootward.model.selector import Selector
from rootward.model.series import plain_name

_Label = Annotated[str, Meta(min_length=1)]


class Lifetimes(Section, frozen=True, kw_only=True):
    unit: _Label | Annotated[list[_Label], Meta(min_length=1)]
    failure: Selector
    running: Selector | None = None
    early: Duration = Duration(300)
    ignore: list[str] = []
    keep: Duration = Duration(30 * 86400)
    most_units: Annotated[int, Meta(gt=0, le=100_000)] = 3000
    refresh_every: Duration = Duration(300)
    time_limit: Duration = Duration(300)

    def __post_init__(self) -> None:
        if self.keep <= self.early:
            raise KeyFaultError("keep", "must be longer than `early`")
        if not 1 <= self.time_limit <= 86400:
            raise KeyFaultError("time_limit", "must be between 1s and 1d")

    @property
    def unit_labels(self) -> list[str]:
        labels = [self.unit] if isinstance(self.unit, str) else self.unit
        return [plain_name(label) for label in labels]
