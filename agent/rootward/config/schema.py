"""The config's top level, with each key's type and default. See `docs/configuration.md`."""

import math
from pathlib import Path
from typing import Annotated

from msgspec import Meta, field

from rootward.config.kafka import Kafka
from rootward.config.lifetimes import Lifetimes
from rootward.config.limits import Limits, Positive
from rootward.config.notify import Notify
from rootward.config.section import KeyFaultError, Section
from rootward.config.values import Address, Duration, Secret
from rootward.model.naming import POD_LABELS, SERVICE_LABELS, Naming
from rootward.model.objective import Objective
from rootward.model.selector import Selector
from rootward.model.series import Kind, plain_name

_LEAST_BASELINE_ROWS, MOST_BASELINE_ROWS = 60, 100_000
RECOVERY_SECONDS = 300
# A shorter step multiplies the baseline's memory, so it is left to the user.
SHORTEST_CHOSEN_STEP = 15


class Slo(Section, frozen=True, kw_only=True):
    name: Annotated[str, Meta(min_length=1, max_length=200)]
    objective: float | None = None
    bad: Selector | None = None
    total: Selector | None = None
    min_events: Positive = 10
    series: Selector | None = None
    quantile: Annotated[float, Meta(gt=0, lt=1)] | None = None
    under: Annotated[float, Meta(gt=0)] | None = None
    above: float | None = None
    below: float | None = None
    alerts: Selector | None = None
    lasting: Duration = field(default=Duration(0), name="for")

    def __post_init__(self) -> None:
        if self.objective is not None and not 1 <= self.objective < 100:
            raise KeyFaultError(
                "objective", "must be a percentage below 100, such as 99.9, to leave a budget"
            )
        if self.bad or self.total:
            self._expect("counts bad events", {"objective", "bad", "total"}, set())
        elif self.under is not None or self.objective is not None:
            self._expect("counts slow requests", {"objective", "series", "under"}, set())
        else:
            self._expect("watches a series", {"series"}, {"quantile", "above", "below"})
        for key in ("above", "below"):
            if not math.isfinite(getattr(self, key) or 0):
                raise KeyFaultError(key, "must be a finite number")
        if self.above is not None and self.below is not None and self.below >= self.above:
            raise KeyFaultError("below", "must be less than `above`, or every value is a breach")

    @property
    def limits(self) -> Objective:
        return Objective(
            percent=self.objective,
            under=self.under,
            histogram=self.series.name if self.series and self.under else None,
            above=self.above,
            below=self.below,
        )

    def _expect(self, purpose: str, required: set[str], optional: set[str]) -> None:
        for key in ("bad", "total", "series", "objective", "under", "quantile", "above", "below"):
            given = getattr(self, key) is not None
            if key in required and not given:
                raise KeyFaultError(key, f"is required in an SLO that {purpose}")
            if given and key not in required | optional:
                raise KeyFaultError(key, f"has no meaning in an SLO that {purpose}")


class Http(Section, frozen=True, kw_only=True):
    listen: Address = Address("127.0.0.1:9464")
    token: Secret | None = None
    public_url: Annotated[str, Meta(pattern=r"^https?://[\w.:\[\]-]+(/[\w./~-]*)?$")] | None = None

    def __post_init__(self) -> None:
        if self.token and len(self.token.reveal()) < 16:
            raise KeyFaultError("token", "must have at least 16 characters")


class Config(Section, frozen=True, kw_only=True):
    kafka: Kafka
    slos: Annotated[list[Slo], Meta(min_length=1, max_length=1000)]
    given_step: Duration | None = field(default=None, name="step")
    baseline: Duration | None = None
    lateness: Duration | None = None
    recovery: Duration = Duration(RECOVERY_SECONDS)
    service_labels: list[str] | None = None
    pod_labels: list[str] = field(default_factory=lambda: list(POD_LABELS))
    scope_label: str | None = None
    include: list[Selector] = []
    exclude: list[Selector] = []
    counters: list[Selector] = []
    gauges: list[Selector] = []
    kinds: dict[Kind, list[Selector]] = {}
    graph: Path | None = None
    lifetimes: Lifetimes | None = None
    limits: Limits = Limits()
    http: Http = Http()
    notify: Notify = Notify()
    state_dir: Path | None = None
    snapshot_every: Duration = Duration(300)

    def __post_init__(self) -> None:
        if not 0.1 <= self.step <= 3600:
            raise KeyFaultError("step", "must be between 100ms and 1h")
        if not _LEAST_BASELINE_ROWS <= self.baseline_rows <= MOST_BASELINE_ROWS:
            raise KeyFaultError("baseline", f"must be 60 to {MOST_BASELINE_ROWS:,} steps long")
        if self.kafka.routed_topic and not self.scope_label:
            raise KeyFaultError("scope_label", "is required with `kafka.routed_topic`")
        if self.lifetimes and self.lifetimes.early < 2 * self.step:
            raise KeyFaultError("lifetimes", "needs an `early` window of at least two steps")
        if self.lifetimes and self.kafka.graph_topic == self.kafka.verdict_topic:
            raise KeyFaultError("kafka", "needs a `graph_topic` apart from its `verdict_topic`")
        names = [slo.name for slo in self.slos]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise KeyFaultError("slos", f"has two SLOs named {twice!r}")

    @property
    def step(self) -> float:
        """If none is given, the step to begin with, until the engine has one from the data."""
        return SHORTEST_CHOSEN_STEP if self.given_step is None else self.given_step

    @property
    def longest_step(self) -> float:
        """That the other settings allow."""
        early = self.lifetimes.early if self.lifetimes else math.inf
        return min((self.baseline or math.inf) / _LEAST_BASELINE_ROWS, early / 2)

    def allows_step(self, step: float) -> bool:
        if self.given_step is None and self.step < step <= self.longest_step:
            return True
        return math.isclose(step, self.step)

    @property
    def baseline_rows(self) -> int:
        if self.baseline is None:
            return min(max(round(6 * 3600 / self.step), 240), MOST_BASELINE_ROWS)
        return round(self.baseline / self.step)

    @property
    def lateness_seconds(self) -> float:
        """By default two steps, but long enough for a remote-write batch and no more than 30 s."""
        return min(max(2 * self.step, 10), 30) if self.lateness is None else self.lateness

    @property
    def naming(self) -> Naming:
        return Naming(
            [plain_name(label) for label in self.service_labels or ()],
            SERVICE_LABELS if self.service_labels is None else (),
            [plain_name(label) for label in self.pod_labels],
            [(selector, kind) for kind, selectors in self.kinds.items() for selector in selectors],
            self.scope_label and plain_name(self.scope_label),
        )
