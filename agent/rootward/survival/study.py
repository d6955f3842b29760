"""From lifetimes and covariates to a root cause graph with effects."""

from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rootward.model.errors import InputError
from rootward.survival.cohort import CodedCohort
from rootward.survival.curves import (
    Group,
    age_window,
    curve_times,
    curves_by,
    curves_of,
    median_failure_age,
)
from rootward.survival.discovery import FALSE_CAUSE_RATE, graph_as_printed, graph_from_lifetimes
from rootward.survival.effects import Effects
from rootward.survival.hazards import Hazards
from rootward.survival.knowledge import Arrow, knowledge_of
from rootward.survival.options import GraphMethod, HazardModel
from rootward.survival.result import HazardCheck, RootCauseGraph
from rootward.survival.roots import presumed_graph, rivals, unsettled
from rootward.survival.screening import screened
from rootward.survival.separation import separation_note


def outcome_name(covariates: Collection[str]) -> str:
    name = "failure"
    while name in covariates:
        name = f"({name})"
    return name


def study(
    covariates: pd.DataFrame,
    durations: ArrayLike,
    events: ArrayLike,
    *,
    entries: ArrayLike | None = None,
    at: float | None = None,
    method: GraphMethod = "lifetimes",
    model: HazardModel = "cox",
    categorical: Collection[str] = (),
    required: Iterable[Arrow] = (),
    forbidden: Iterable[Arrow] = (),
) -> RootCauseGraph:
    """Finds why some units fail earlier than others.

    `covariates` has one row for each unit, with only what was known before it could fail, under
    distinct names. Text columns and those in `categorical` are categories; NaN is a gap. `events`
    is true where the unit failed at the end of its duration, and false where it was censored.
    `entries` are the ages at which the units came under observation, by default 0. A duration
    counts from birth all the same.
    `at` is the age of interest, by default the median age at failure. Edges are pairs of cause and
    effect, in which the outcome is `outcome_name(covariates)`.

    Raises `InputError`, which is a `TooFewEventsError` if more failures are all that is needed.
    """
    ages, failed = np.asarray(durations, float), np.asarray(events, bool)
    if not (np.isfinite(ages) & (ages >= 0)).all():
        raise InputError("every duration must be a number, and none negative")
    entered = np.zeros(len(ages)) if entries is None else np.asarray(entries, float)
    if not ((entered == 0) | ((entered > 0) & (entered < ages))).all():
        raise InputError("every entry must be 0, or an age below the unit's duration")
    outcome = outcome_name(covariates.columns)
    cohort, notes = screened(covariates, entered, ages, failed, categorical)
    at = _age_of_interest(cohort, at)
    knowledge = knowledge_of(required, forbidden, cohort.variables, outcome)
    hazards = Hazards(cohort, model)
    if method == "paper":
        graph = graph_as_printed(hazards, knowledge, outcome, at, notes)
    else:
        graph = graph_from_lifetimes(hazards, knowledge, outcome, notes)
    presumed = presumed_graph(graph, cohort)
    straight = Effects(hazards, graph, presumed, outcome).straightened()
    if any(straight.variables[name] is not cohort.variables[name] for name in cohort.variables):
        hazards = Hazards(straight, model)
    effects = Effects(hazards, graph, presumed, outcome).ranked()
    ranked = [effect.variable for effect in effects]
    direct = [name for name in ranked if name in graph.parents[outcome]]
    roots = [name for name in ranked if name in rivals(presumed, name)]
    p_values = hazards.proportionality(direct)
    return RootCauseGraph(
        method=method,
        model=model,
        units=len(cohort.events),
        events=int(cohort.events.sum()),
        late_entries=int((cohort.entries > 0).sum()),
        at=at,
        outcome=outcome,
        direct_causes=tuple(direct),
        root_causes=tuple(roots),
        unsettled=unsettled(graph, roots),
        variables=tuple(name for name in graph.names if name != outcome),
        edges=graph.edges(),
        effects=tuple(effects),
        proportional_hazards=tuple(
            HazardCheck(name, p_values[name], p_values[name] > FALSE_CAUSE_RATE / len(direct))
            for name in direct
        ),
        times=tuple(curve_times(cohort).tolist()),
        window=age_window(cohort),
        overall=curves_of(cohort, [Group("all units", np.ones_like(cohort.events))], at)[0],
        curves={name: curves_by(straight, name, at) for name in ranked},
        notes=(*notes, *filter(None, (separation_note(cohort, name) for name in ranked))),
    )


def _age_of_interest(cohort: CodedCohort, at: float | None) -> float:
    if not (longest := cohort.durations.max()):
        raise InputError("every duration is zero")
    if at is None:
        return median_failure_age(cohort)
    if not 0 < at <= longest:
        raise InputError(
            f"the time of interest, {at:g}, must be above 0 and at most the longest duration, "
            f"{longest:g}"
        )
    return float(at)
