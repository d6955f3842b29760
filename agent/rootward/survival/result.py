"""What a study of lifetimes found. Every number is finite."""

from typing import Any

import msgspec

from rootward.survival.options import GraphMethod, HazardModel


class Edge(msgspec.Struct, frozen=True):
    source: str
    target: str
    directed: bool
    """If not, the data allow either direction, and the two names are in sorted order."""


class Estimate(msgspec.Struct, frozen=True):
    log_hazard_ratio: float
    interval: tuple[float, float]
    """95%."""


class Contrast(msgspec.Struct, frozen=True, kw_only=True):
    """The effect of one level against the reference, or of one more unit of a number."""

    level: str | None
    log_hazard_ratio: float
    """The total effect: the mean change in a unit's own log hazard, by every path."""
    interval: tuple[float, float]
    all_covariates: Estimate | None
    """The coefficient in a model of every covariate, which leaves out what mediators carry.
    None where that model can't be fitted, or the others fix this variable."""
    if_reversed: Estimate | None
    """The total effect if the edges in `assumes` point the other way."""


class Mediator(msgspec.Struct, frozen=True):
    """The direct cause that carries the most of an effect."""

    variable: str
    share: float
    """Of the log hazard ratio. It is above 1 if other paths work against it."""
    shift: float | None
    """By how much its value changes; None for a category."""


class Comparison(msgspec.Struct, frozen=True, kw_only=True):
    """A level against a safer one, or a number's typical step in the direction that harms."""

    level: str | None
    baseline: str | None
    change: float | None
    """Of a number."""
    units: tuple[int, int]
    """At the level and at the baseline."""
    total: Estimate
    """Never below 0."""
    least: Estimate
    most: Estimate
    """The ends of the total effect, over the directions of the variable's undirected edges."""
    all_covariates: Estimate | None
    mediator: Mediator | None
    is_rare: bool
    """One side has too few units to rely on."""
    is_bounded: bool
    """If not, as when one side has no failure, the true ratio may be far larger."""


class Effect(Contrast, frozen=True, kw_only=True):
    """One ancestor of the outcome. A category's own figures are those of its clearest level."""

    variable: str
    reference: str | None
    levels: tuple[Contrast, ...]
    """Empty for a number."""
    step: float
    """A typical change of a number, such as its standard deviation. The figures are per 1."""
    adjusted_for: tuple[str, ...]
    through: tuple[str, ...]
    """The mediators."""
    assumes: tuple[tuple[str, str], ...]
    """The direction, as cause and effect, that the estimate gives each of its undirected edges."""
    separates: bool
    """It splits failures from survivors perfectly, so the data put no bound on its effect."""
    comparisons: tuple[Comparison, ...]
    """The same effect as the text and the page give it, the clearest first."""


class Curve(msgspec.Struct, frozen=True, kw_only=True):
    """A Kaplan-Meier estimate, adjusted for nothing."""

    label: str
    units: int
    events: int
    survival: tuple[float, ...]
    """At the study's `times`, as far as any unit of the group was observed."""
    failed_by: float | None
    """The share that failed by the study's `at`; None if the group was not observed then."""
    since: float = 0
    """The shares are of the units that reach this age. Too few were observed before it."""
    at_risk: int = 0
    """The units under observation at the study's `at`."""
    bounds: tuple[float | None, float | None] | None = None
    """Of a number's group: over the first and up to the second, which are equal for one value."""
    is_rare: bool = False


class AgeWindow(msgspec.Struct, frozen=True):
    """The ages at which nearly all failures happen."""

    start: float
    end: float
    is_logarithmic: bool
    """On an even scale, the failures would crowd at its start."""


class Terms(msgspec.Struct, frozen=True, kw_only=True):
    """What the study is about, for its sentences."""

    unit: str = "unit"
    event: str = ""
    """The name of the column or metric that says that a unit failed."""
    age_unit: str | None = None
    """Such as `seconds` or `days`, if it is known."""
    rates: tuple[str, ...] = ()
    """The covariates that are a counter's increase per second."""


class HazardCheck(msgspec.Struct, frozen=True):
    """Whether a direct cause's hazard ratio is the same at every age."""

    variable: str
    p_value: float
    proportional: bool


class RootCauseGraph(msgspec.Struct, frozen=True, kw_only=True):
    schema: int = 1
    method: GraphMethod
    model: HazardModel
    units: int
    events: int
    late_entries: int = 0
    """The units that came under observation after their birth."""
    at: float
    outcome: str
    """The outcome's name in `edges`."""
    direct_causes: tuple[str, ...]
    """The outcome's parents, strongest first."""
    root_causes: tuple[str, ...]
    """Its ancestors that nothing in the table is shown to cause, strongest first."""
    unsettled: tuple[tuple[str, ...], ...]
    """Groups joined by undirected edges, any member of which may be the root of the rest.
    `root_causes` has a group's only category, or else all its members."""
    variables: tuple[str, ...]
    edges: tuple[Edge, ...]
    effects: tuple[Effect, ...]
    """Strongest first."""
    proportional_hazards: tuple[HazardCheck, ...]
    times: tuple[float, ...]
    """Ascending, and closer together inside `window`."""
    window: AgeWindow
    overall: Curve
    curves: dict[str, tuple[Curve, ...]]
    """For each variable in `effects`, its groups from the most failures to the fewest."""
    notes: tuple[str, ...]
    """What was left out or needs care, one sentence each."""
    terms: Terms = Terms()

    def to_json(self) -> bytes:
        return msgspec.json.encode(self)

    def to_dict(self) -> dict[str, Any]:
        return msgspec.json.decode(self.to_json(), type=dict[str, Any])
