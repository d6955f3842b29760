"""An SLO's line on the index: its state, its value in its unit, and its limit."""

import math
from typing import NamedTuple

from rootward.model.inventory import Inventory, Measure
from rootward.model.objective import Objective
from rootward.model.status import WHY_UNJUDGED, InputStatus, SloStatus
from rootward.model.units import in_unit, moment, span
from rootward.publish.pages.health import is_stale

_SHARE = Measure("ratio")
_LIMIT_DIGITS = 8


class SloLine(NamedTuple):
    title: str
    state: str
    style: str
    value: str
    when: str
    limit: str
    burn_rates: list[tuple[int, float]]
    notes: list[str]


def slo_line(slo: SloStatus, status: InputStatus, inventory: Inventory, now: float) -> SloLine:
    is_old, measure = is_stale(slo.data_time, status, now), inventory.measures.get(slo.name)
    style, state = _state(slo, is_old=is_old)
    return SloLine(
        title=slo.title,
        state=state,
        style=style,
        value=_value(slo, measure),
        when=f"at {dated(slo.data_time, now)}" if is_old and slo.data_time else "now",
        limit=_limit(slo.objective, measure),
        burn_rates=sorted(pair for pair in slo.burn_rates.items() if not math.isnan(pair[1])),
        notes=_notes(slo, inventory, now),
    )


def dated(time: float, now: float) -> str:
    age = span(max(round(abs(now - time)), 1))
    return f"{moment(time)}, {age} {'ago' if time <= now else 'ahead of this clock'}"


def _value(slo: SloStatus, measure: Measure | None) -> str:
    if math.isnan(slo.value):
        return ""
    if slo.burn_rates:
        is_timed = slo.objective and slo.objective.under is not None
        return f"{_in_unit(slo.value, _SHARE)} {'slow' if is_timed else 'bad'}"
    return _in_unit(slo.value, measure)


def _limit(objective: Objective | None, measure: Measure | None) -> str:
    if objective is None:
        return ""
    under, above, below = (
        "" if limit is None else _in_unit(limit, measure, _LIMIT_DIGITS)
        for limit in (objective.under, objective.above, objective.below)
    )
    if objective.percent is not None:
        return f"objective {objective.percent:.12g}% {f'within {under}' if under else 'good'}"
    sides = [f"{side} {limit}" for side, limit in (("above", above), ("below", below)) if limit]
    return f"fires {' or '.join(sides)}" if sides else "judged against its own past"


def _in_unit(value: float, measure: Measure | None, digits: int = 3) -> str:
    of = measure or Measure("")
    return in_unit(value, of.metric, digits, unit=of.unit, per_second=of.per_second)


def _state(slo: SloStatus, *, is_old: bool) -> tuple[str, str]:
    if slo.state == "no_data":
        return "no_data", "Learning" if slo.unjudged == "learning" else "No data"
    if slo.state == "ok":
        return ("no_data", "Was OK") if is_old else ("ok", "OK")
    return slo.state, slo.state.capitalize()


def _notes(slo: SloStatus, inventory: Inventory, now: float) -> list[str]:
    if slo.unjudged is None:
        return [
            f"Counts no errors, since nothing fits {one.selector} so far"
            + (f": {one.hint}" if one.hint else "")
            for one in inventory.unmatched
            if one.slo == slo.name and one.counts_errors
        ]
    lead = "Can't resolve" if slo.state == "firing" else "Can't be judged"
    notes = [f"{lead}: {WHY_UNJUDGED[slo.unjudged]}"]
    if slo.unjudged in ("no_input", "no_samples") and slo.data_time:
        notes.append(f"Its data stopped at {dated(slo.data_time, now)}")
    return notes
