"""The labels that name the ends of a call between two services."""

import re
from collections.abc import Container, Sequence

from rootward.model.series import Labels, Series

# A callee's label is a role, then perhaps what is named and how: `peer_service_name`.
_CALLEE_LABEL = re.compile(
    r"(server|(net_)?peer|destination|dst|upstream|downstream|dependency|target|callee|backend|to)"
    r"([_.](service|workload|cluster))?([_.](name|address))?"
)
# Those that come with a label for the caller: in service graphs, and in Istio's metrics.
_CALLER_LABELS = {"server": "client", "destination_workload": "source_workload"}
_HOST = re.compile(r"(?:\w+://)?([^.:/]*)")
_CALLEE_IN_NAME = re.compile(r"_to_([\w.-]+)")


def call_of(labels: Labels) -> tuple[str, str] | None:
    """The caller and callee, if the labels name both.

    >>> call_of({"client": "web", "server": "cart"})
    ('web', 'cart')
    """
    for callee, caller in _CALLER_LABELS.items():
        if callee in labels and caller in labels:
            return labels[caller], labels[callee]
    return None


def callee_of(series: Series, services: Container[str]) -> str | None:
    """The service at the far end of the calls that this series measures, if it names one."""
    named = [value for key, value in series.labels.items() if _CALLEE_LABEL.fullmatch(key)]
    # As in http://cart.shop.svc:8080.
    named += [found[1] for address in named if (found := _HOST.match(address))]
    named += _CALLEE_IN_NAME.findall(series.metric)
    return min((name for name in named if name in services), default=None)


def calls_in(series: Sequence[Series]) -> list[tuple[str, str]]:
    """The call graph that the series imply."""
    return sorted({call for one in series if (call := call_of(one.labels)) and call[0] != call[1]})
