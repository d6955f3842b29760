"""Whoever sends a troubled service more requests than usual."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from rootward.diagnose.candidates.candidate import Candidate
from rootward.diagnose.incident import Incident
from rootward.diagnose.traffic import ANYONE, APART, Flow, Traffic
from rootward.model.series import Signal
from rootward.model.verdict import EntityKind
from rootward.topology.kinds import resource_of

LEAST_GROWTH, EVEN_GROWTH, FULL_GROWTH = 1.25, 1.5, 2.0
"""Below the second, a service that can't cope is likelier to be at fault than its load is."""
LEAST_SHARE = 0.25
"""Of a caller's requests. Fewer added calls than that are a change in what its visitors do."""
OUT_OF_PROPORTION = 2
MOST_ATTEMPTS = 4
"""At a call that keeps failing. More than that is a storm, whatever set it off."""


def load_candidates(
    incident: Incident, traffic: Traffic, troubled: Sequence[int]
) -> Iterator[Candidate]:
    entry, calls = _entry(incident, traffic), incident.calls
    surge = traffic.growth(entry) or 1
    served = [one for one in troubled if traffic.unshared[one] < APART]
    if surge >= LEAST_GROWTH and not any(_outgrew(incident, one, surge) for one in served):
        series = _requests(incident, ANYONE, entry)
        sender = _sender(incident, "traffic", entry, "traffic_surge", series, surge)
        yield from (replace(sender, via=victim) for victim in served)

    # A victim's load can come by calls that nothing shows, such as those to DNS.
    swamped = {one for one in troubled if (traffic.growth(one) or 1) / surge >= LEAST_GROWTH}
    uncounted = {one for one in troubled if traffic.growth(one) is None}
    missing = _missing_caches(incident, traffic)
    for caller in sorted(calls.linked):
        if source := _amplifier(incident, traffic, caller, missing):
            reached = (calls.below(caller) & (swamped | uncounted)) | (swamped - calls.linked)
            yield from (replace(source, via=victim) for victim in troubled if victim in reached)
    if not calls.linked:
        for cache, sign in missing.items():
            for victim in sorted(swamped):
                growth = (traffic.growth(victim) or 1) / surge
                sender = _sender(incident, "service", cache, "cache_misses", (sign,), growth)
                yield replace(sender, via=victim)


def _sender(
    incident: Incident,
    kind: EntityKind,
    service: int,
    finding: str,
    series: tuple[int, ...],
    growth: float,
) -> Candidate:
    load = min(math.log(growth / EVEN_GROWTH, FULL_GROWTH / EVEN_GROWTH), 1)
    return Candidate(kind, incident.services[service], service, finding, series, load)


def _outgrew(incident: Incident, service: int, surge: float) -> bool:
    """Whether it uses far more CPU than so many requests need, which shows a fault of its own."""
    seen, own = incident.seen, incident.owner == service
    signs = [at for at in incident.signs_of("saturation") if own[at]]
    cpu = [at for at in signs if resource_of(incident.series[at].metric) == "cpu"]
    return bool(cpu and (seen.after[cpu] > OUT_OF_PROPORTION * surge * seen.before[cpu]).all())


def _entry(incident: Incident, traffic: Traffic) -> int:
    """The outcome's service, unless it is fed by a queue: then the first that requests reach."""
    calls = incident.calls
    counted = {callee for _, callee in traffic.flows}
    added = {
        callee: flow.added
        for (caller, callee), flow in traffic.flows.items()
        if caller == ANYONE and calls.callees[callee] and not calls.callers[callee] & counted
    }
    added.pop(incident.front, None)
    is_fed = incident.kinds.signal[incident.outcome] == Signal.WAITING
    return max(sorted(added), key=added.__getitem__) if is_fed and added else incident.front


def _missing_caches(incident: Incident, traffic: Traffic) -> dict[int, int]:
    """The services whose misses outgrew their requests, each with the series that shows it."""
    seen, found = incident.seen, {}
    for at in incident.signs_of("cache_misses")[::-1]:
        cache = int(incident.owner[at])
        if seen.after[at] > FULL_GROWTH * seen.before[at] * max(traffic.growth(cache) or 1, 1):
            found[cache] = at
    return found


def _amplifier(
    incident: Incident, traffic: Traffic, caller: int, missing: dict[int, int]
) -> Candidate | None:
    """If its calls outgrew its own requests: the cache that it uses if that misses, or else it."""
    calls, requests = incident.calls, traffic.flows.get((ANYONE, caller))
    sent = {callee: _sent(incident, traffic, caller, callee) for callee in calls.callees[caller]}
    if requests is None:
        return None
    least = LEAST_SHARE * requests.rate
    flows = {one: flow for one, flow in sorted(sent.items()) if flow and flow.added > least}
    if not flows:
        return None
    series: tuple[int, ...]
    if cache := sorted(missing.keys() & {caller, *calls.callees[caller]}):
        growth = max(flow.growth for flow in flows.values())
        sender, finding, series = cache[0], "cache_misses", (missing[cache[0]],)
    else:
        # The retry of a call that failed is an effect.
        needless = {one: max(f.good_growth, f.growth / MOST_ATTEMPTS) for one, f in flows.items()}
        callee = max(needless, key=needless.__getitem__)
        growth, sender, finding = needless[callee], caller, "retry_storm"
        series = _requests(incident, caller, callee)
    growth /= max(requests.growth, 1)
    is_amplified = growth >= LEAST_GROWTH
    return _sender(incident, "service", sender, finding, series, growth) if is_amplified else None


def _sent(incident: Incident, traffic: Traffic, caller: int, callee: int) -> Flow | None:
    is_alone = incident.calls.callers[callee] == {caller}
    served = traffic.flows.get((ANYONE, callee)) if is_alone else None
    return traffic.flows.get((caller, callee), served)


def _requests(incident: Incident, caller: int, callee: int) -> tuple[int, ...]:
    own = (incident.owner == callee) & (incident.kinds.signal == Signal.REQUESTS)
    if caller != ANYONE and (incident.caller[own] == caller).any():
        own &= incident.caller == caller
    risen = np.flatnonzero(own & incident.screened.judged & (incident.seen.change > 0)).tolist()
    return (max(risen, key=incident.seen.change.item),) if risen else ()
