"""Makes a cohort of raw covariates, and says what it had to leave out."""

from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from rootward.arrays import Floats, Mask
from rootward.errors import InputError
from rootward.survival.coding import UnusableError, normalised, variable_of
from rootward.survival.cohort import Cohort, Variable, independent_columns

FEWEST_EVENTS = 10
MOST_COVARIATES = 200
MOST_DESIGN_CELLS = 30_000_000
_ROUNDING = 1e-4
"""The share of variance by which a copy in another unit may differ."""
_NAMES_IN_A_NOTE = 5


class TooFewEventsError(InputError):
    """More failures would cure it."""


def screened(
    covariates: pd.DataFrame, durations: Floats, events: Mask, categorical: Collection[str]
) -> tuple[Cohort, list[str]]:
    """The cohort, and a sentence on each thing left out."""
    check_events(events)
    if covariates.shape[1] > MOST_COVARIATES:
        raise InputError(
            f"{covariates.shape[1]:,} covariates are more than the {MOST_COVARIATES} allowed"
        )
    left_out, columns = dict[str, str](), dict[str, "pd.Series"]()
    for name in sorted(covariates.columns):
        try:
            cells = covariates[name].reset_index(drop=True)
            columns[name] = normalised(name, cells, name in categorical)
        except UnusableError as error:
            left_out[name] = str(error)
    complete, notes = _complete_rows(columns, events, left_out)
    durations, events = durations[complete], events[complete]
    variables = {}
    for name in [name for name in columns if name not in left_out]:
        try:
            variables[name] = variable_of(columns[name][complete], int(events.sum()))
        except UnusableError as error:
            left_out[name] = str(error)
    _check_size(len(events), variables)
    left_out |= _redundant(Cohort(durations, events, variables))
    notes += [f"Left out {name!r}: {reason}." for name, reason in sorted(left_out.items())]
    if not (kept := {name: v for name, v in variables.items() if name not in left_out}):
        raise InputError(" ".join(["no column is left to explain the failures.", *notes[:5]]))
    return Cohort(durations, events, kept), notes


def check_events(events: Mask, where: str = "") -> None:
    if (count := int(events.sum())) < FEWEST_EVENTS:
        raise TooFewEventsError(
            f"{where}{count or 'none'} of the {len(events):,} units failed, and a graph needs at "
            f"least {FEWEST_EVENTS} events"
        )


def listed(names: Iterable[str]) -> str:
    quoted = [repr(name) for name in names]
    more = len(quoted) - _NAMES_IN_A_NOTE
    return ", ".join(quoted[:_NAMES_IN_A_NOTE]) + (f" and {more} more" if more > 0 else "")


def _complete_rows(
    columns: dict[str, "pd.Series"], events: Mask, left_out: dict[str, str]
) -> tuple[Mask, list[str]]:
    """Gives up the columns with the most gaps until half of the units and events remain.

    Filling gaps in would blur a mediator, and make its causes look direct.
    """
    gaps = {name: cells.isna().to_numpy() for name, cells in columns.items() if cells.hasnans}
    while gaps:
        complete = ~np.any(list(gaps.values()), axis=0)
        if complete.mean() >= 0.5 and events[complete].sum() >= max(
            events.sum() / 2, FEWEST_EVENTS
        ):
            return complete, [f"Left out {(~complete).sum():,} units with gaps in {listed(gaps)}."]
        worst = max(gaps, key=lambda name: max(gaps[name].mean(), gaps[name][events].mean()))
        left_out[worst] = f"{gaps.pop(worst).sum():,} of its {len(events):,} cells are missing"
    return np.ones(len(events), bool), []


def _check_size(units: int, variables: dict[str, Variable]) -> None:
    width = sum(max(1, len(variable.levels) - 1) for variable in variables.values())
    if units * width > MOST_DESIGN_CELLS:
        raise InputError(
            f"{units:,} units by {width:,} numbers and levels are more than the "
            f"{MOST_DESIGN_CELLS:,} allowed; take a sample of the units, or fewer columns"
        )


def _redundant(cohort: Cohort) -> dict[str, str]:
    """Columns that restate the duration or earlier columns, each with the reason."""
    reasons, ages = {}, pd.Series(cohort.durations).rank()
    numbers = [name for name, variable in cohort.variables.items() if not variable.is_discrete]
    for name in numbers if ages.nunique() > 2 else ():
        if ages.corr(pd.Series(cohort.variables[name].values).rank()) ** 2 > 1 - _ROUNDING:
            reasons[name] = "it restates the duration"
    numbers = [name for name in numbers if name not in reasons]
    reasons |= _collinear(cohort, numbers)
    partitions = dict[bytes, str]()
    for name, variable in cohort.variables.items():
        if variable.is_discrete:
            first = partitions.setdefault(pd.factorize(variable.values)[0].tobytes(), name)
            if first != name:
                reasons[name] = (
                    f"it groups the units just as {first!r} does, so either may be meant"
                )
    return reasons


def _collinear(cohort: Cohort, numbers: list[str]) -> dict[str, str]:
    design, reasons = cohort.design(numbers), {}
    kept = independent_columns(design, _ROUNDING)
    for at in np.flatnonzero(~kept):
        earlier = np.flatnonzero(kept[:at])
        weights = np.abs(np.linalg.lstsq(design[:, earlier], design[:, at])[0])
        sources = listed(numbers[n] for n in earlier[weights > weights.max() / 100])
        reasons[numbers[at]] = (
            f"it is collinear with {sources}, so their effects can't be told apart"
        )
    return reasons
