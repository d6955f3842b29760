"""A variable's effect as people weigh it: the worse against the better, at a size that occurs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from rootward.model.arrays import Floats, Ints
from rootward.survival.cohort import CodedCohort, Variable, is_rare
from rootward.survival.result import Comparison, Estimate, Mediator
from rootward.survival.separation import separates

_Z_95 = 1.959964


class Route(NamedTuple):
    """What a change of each standardised column does by way of one direct cause."""

    log_hazards: Floats
    shifts: Floats | None
    """Of that cause's value, unless it is a category."""


@dataclass(frozen=True)
class Ratios:
    """One variable's log hazard ratios, for its standardised columns."""

    values: Floats
    covariance: Floats
    routes: Mapping[str, Route] = field(default_factory=dict)

    def estimate(self, change: Floats) -> Estimate:
        value = float(change @ self.values)
        reach = _Z_95 * max(float(change @ self.covariance @ change), 0) ** 0.5
        return Estimate(value, (value - reach, value + reach))

    def estimates(self, variable: Variable) -> list[Estimate]:
        """Of each level against the reference, or of one more unit."""
        return [self.estimate(change) for change in np.diag(1 / variable.scale)]


def comparisons_of(
    cohort: CodedCohort,
    name: str,
    total: Ratios,
    all_covariates: Ratios | None,
    otherwise: Sequence[Ratios],
) -> tuple[Comparison, ...]:
    """The clearest first. `otherwise` has the total under other directions of undirected edges."""
    variable = cohort.variables[name]
    groups = np.zeros(len(cohort.events), np.intp)
    if variable.is_discrete:
        groups = np.unique(variable.values, return_inverse=True)[1]
    sizes, failures = np.bincount(groups), np.bincount(groups, cohort.events)
    if not variable.is_discrete:
        # Both ends of a number's step stand for all units.
        sizes, failures = sizes.repeat(2), failures.repeat(2)
    # A row for each level, or for each end of the step.
    places = np.vstack([0 * variable.scale, np.diag(variable.step / variable.scale)])
    is_separated = separates(cohort, name)

    def compared(one: int, other: int) -> Comparison:
        better, worse = sorted((one, other), key=lambda at: places[at] @ total.values)
        change, pair = places[worse] - places[better], [worse, better]
        possible = [ratios.estimate(change) for ratios in (total, *otherwise)]
        return Comparison(
            level=variable.labels[worse],
            baseline=variable.labels[better],
            change=None if variable.labels[0] else (worse - better) * variable.step,
            units=(int(sizes[worse]), int(sizes[better])),
            total=possible[0],
            least=min(possible, key=lambda estimate: estimate.log_hazard_ratio),
            most=max(possible, key=lambda estimate: estimate.log_hazard_ratio),
            all_covariates=all_covariates.estimate(change) if all_covariates else None,
            mediator=_mediator(total, change),
            is_rare=is_rare(int(sizes[pair].min()), len(groups)),
            is_bounded=bool(failures[pair].all()) and not is_separated,
        )

    common = np.array([not is_rare(size, len(groups)) for size in sizes])
    baseline = _baseline(total, places, sizes, standing=2 * common + (failures > 0))
    found = [compared(baseline, at) for at in range(len(places)) if at != baseline]
    return tuple(sorted(found, key=lambda comparison: -comparison.total.interval[0]))


def _baseline(total: Ratios, places: Floats, sizes: Ints, standing: Ints) -> int:
    """The largest of the safest levels. The very safest is partly luck, which would inflate all."""
    levels = np.flatnonzero(standing == standing.max()).tolist()
    safest = min(levels, key=lambda at: places[at] @ total.values)
    alike = [at for at in levels if total.estimate(places[at] - places[safest]).interval[0] <= 0]
    return int(max(alike, key=sizes.__getitem__))


def _mediator(total: Ratios, change: Floats) -> Mediator | None:
    carried = {name: float(change @ route.log_hazards) for name, route in total.routes.items()}
    whole = float(change @ total.values)
    if not carried or whole <= 0:
        return None
    name = max(carried, key=carried.__getitem__)
    shifts = total.routes[name].shifts
    return Mediator(name, carried[name] / whole, None if shifts is None else float(change @ shifts))
