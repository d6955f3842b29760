"""Who calls whom, and the callees that series name in ways that the catalogue doesn't know."""

import re
from collections import defaultdict
from collections.abc import Container, Sequence
from functools import lru_cache
from itertools import product

from rootward.model.naming import SERVICE_LABELS
from rootward.model.series import Series

# A callee's label is a role, then perhaps what is named and how: `peer_service_name`.
_CALLEE_LABEL = re.compile(
    r"(server|(net_)?peer|destination|dst|upstream|downstream|dependency|target|callee|backend|to)"
    r"([_.](service|workload|cluster))?([_.](name|address))?"
)
_is_callee_label = lru_cache(maxsize=1024)(_CALLEE_LABEL.fullmatch)
_HOST = re.compile(r"(?:\w+://)?([^.:/]*)")
_CALLEE_IN_NAME = re.compile(r"_to_([\w.-]+)")
_CALLER_IN_NAME = re.compile(r"_from_([\w.-]+)")


def ends_of(series: Series, services: Container[str]) -> tuple[str | None, str]:
    """Who makes the calls that it measures, if it says, and who answers them."""
    if series.caller:
        return series.caller, series.service
    named = [value for key, value in series.labels.items() if _is_callee_label(key)]
    # As in http://cart.shop.svc:8080.
    named += [found[1] for address in named if (found := _HOST.match(address))]
    named += _CALLEE_IN_NAME.findall(series.metric)
    if callee := min((name for name in named if name in services), default=None):
        return series.service, callee
    return min(_CALLER_IN_NAME.findall(series.metric), default=None), series.service


def calls_of(series: Series) -> list[tuple[str, str]]:
    """The (caller, callee) pairs that the catalogue reads in it."""
    calls = (series.caller, series.service), (series.service, series.uses)
    return [(caller, callee) for caller, callee in calls if caller and callee and caller != callee]


def calls_in(
    series: Sequence[Series], given: Sequence[tuple[str, str]] = ()
) -> list[tuple[str, str]]:
    """The given (caller, callee) pairs, and those that the series show."""
    shown = {call for one in series if one.caller or one.uses for call in calls_of(one)}
    return [*_renamed(given, series), *sorted(shown)]


def _renamed(calls: Sequence[tuple[str, str]], series: Sequence[Series]) -> list[tuple[str, str]]:
    """A user's graph has the names in the labels, where a verdict may say `shop/cart-v2`."""
    unknown = {name for call in calls for name in call} - {one.service for one in series}
    services = defaultdict(set)
    for one in series if unknown else ():
        label = next((key for key in SERVICE_LABELS if key in one.labels), "")
        if not one.caller and (name := one.labels.get(label)) in unknown:
            services[name].add(one.service)
    renamed = []
    for call in calls:
        pairs = list(product(*(sorted(services[name]) or [name] for name in call)))
        near = [(a, b) for a, b in pairs if a.rpartition("/")[0] == b.rpartition("/")[0]]
        renamed += near or [(a, b) for a, b in pairs]
    return renamed
