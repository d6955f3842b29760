"""Sums up, for each service, how its samples have arrived around an onset."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from rootward.baseline.timing import Timing
from rootward.model.arrays import Floats, Ints, Mask
from rootward.model.extract import Lag, Sampling
from rootward.model.series import Series, Signal
from rootward.topology.kinds import kinds_of

# These show in a caller when its callee is in trouble.
_PASSED_ON = (Signal.LATENCY, Signal.ERRORS, Signal.WAITING)
_LONGEST_STALL_SECONDS = 1800
# A change that comes late must fill a third of the incident's rows to be sure of showing.
_SEEN_AFTER = 1.5


def sampling_of(
    times: Floats, series: Mapping[int, Series], timing: Timing, outcome: Ints, onset: float
) -> Sampling:
    """`series` and `timing` go by the same positions. `outcome` has those of its sources."""
    now, intervals = float(times[-1]), timing.intervals
    step = now - float(times[-2])
    slack = timing.slack(outcome, step)
    heard = np.where(timing.latest > now, now + step - intervals, timing.latest)
    lived = np.minimum(timing.latest - timing.first, _LONGEST_STALL_SECONDS)
    is_live = ~timing.ended & (onset - heard < lived)
    is_off = (slack + intervals >= 1.5 * step) | (heard <= now - step)
    lags = {
        service: Lag(
            heard=float(heard[own].max()),
            interval=float(intervals[own].min()),
            margin=float((slack[own] + intervals[own]).min() - step),
            sure_until=float((heard[own] - slack[own]).max()),
            is_due=bool((heard[own] - _SEEN_AFTER * slack[own]).max() <= onset),
        )
        for service, own in _lagging(series, is_live, is_off)
    }
    return Sampling(
        lead_in=float(intervals[outcome].min() - step) if len(outcome) else 0,
        clocks_changed=bool(timing.disturbed_at > onset - _LONGEST_STALL_SECONDS),
        lags=lags,
        next_due=_next_due(series, timing, heard),
    )


def _lagging(
    series: Mapping[int, Series], is_live: Mask, is_off: Mask
) -> Iterator[tuple[str, Ints]]:
    """The series that would show each service's trouble, if none of them keeps time."""
    wanted = {
        series[at].service for at in np.flatnonzero(is_live & is_off).tolist() if at in series
    }
    members = defaultdict(list)
    for at, one in series.items():
        if one.service in wanted and is_live[at]:
            members[one.service].append(at)
    for service, own in members.items():
        shows = np.isin(kinds_of([series[at] for at in own]).signal, _PASSED_ON)
        telling = np.array(own)[shows] if shows.any() else np.array(own)
        if is_off[telling].all():
            yield service, telling


def _next_due(series: Mapping[int, Series], timing: Timing, heard: Floats) -> dict[str, float]:
    numbers: dict[str, int] = {}
    owners = np.array([numbers.setdefault(s.service, len(numbers)) for s in series.values()], int)
    positions = np.fromiter(series, np.intp)
    latest, shortest = np.zeros(len(numbers)), np.full(len(numbers), np.inf)
    np.fmax.at(latest, owners, heard[positions])
    np.fmin.at(shortest, owners, timing.intervals[positions])
    ended, due = set(owners[timing.ended[positions]].tolist()), (latest + shortest).tolist()
    return {service: due[number] for service, number in numbers.items() if number not in ended}
