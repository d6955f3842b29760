"""The route, tenant, version or pod to which a service's trouble is confined."""

import re
from collections import defaultdict

import numpy as np

from rootward.diagnose.incident import Incident
from rootward.model.arrays import Ints
from rootward.model.naming import pairs_in
from rootward.model.series import Series, Signal

CONTRAST = 4.0
"""The other values' trouble is at most this many times smaller."""

# These say who measured it or how it ended, and not which requests it is about.
_NO_SLICE = re.compile(
    r"reporter|quantile|container|(source|client|connection)(_.*)?"
    r"|(.*_)?(code|status|outcome|result|flags|exception|error|error_type|class|failed)"
)


def slice_of(incident: Incident, service: int) -> dict[str, str] | None:
    """By the metric of the outcome's kind that shows most, among those that have such a label."""
    own = (incident.owner == service) & incident.screened.judged
    symptoms = np.isin(incident.kinds.signal, (Signal.LATENCY, Signal.ERRORS)) & incident.is_worse
    hurt = incident.size * incident.follows * (own & symptoms)
    by_metric = defaultdict(list)
    for at in np.flatnonzero(own).tolist():
        by_metric[_name(incident.series[at])].append(at)
    leads = incident.strongest(hurt >= max(hurt.max() / 2, 1), len(hurt))
    verdicts: dict[str, str | None] = {}
    for lead in {_name(incident.series[at]): at for at in leads[::-1].tolist()}.values():
        verdicts |= _confined(incident, lead, by_metric[_name(incident.series[lead])])
    # Two exporters give the same route under two labels.
    named = [(key, value) for key, value in verdicts.items() if value is not None]
    return dict(named[-1:]) or None


def odd_pod(incident: Incident, lead: int) -> str | None:
    """The pod of the series `lead`, if its metric is far calmer on every other pod."""
    series, size = incident.series, incident.size
    pod, metric = series[lead].pod, series[lead].metric
    among: Ints = incident.members(incident.owner[lead])
    others = [
        size[at]
        for at in among.tolist()
        if series[at].metric == metric and series[at].pod not in (pod, None)
    ]
    return pod if pod and others and 2 * max(others) < size[lead] else None


def _confined(incident: Incident, lead: int, alike: list[int]) -> dict[str, str | None]:
    """For each label that has several values, the lead's if the others are well."""
    signal, change = incident.kinds.signal, incident.seen.change
    labels = {at: _labels(incident.series[at]) for at in alike}
    found = {}
    for key, value in labels[lead].items():
        if others := [at for at in alike if labels[at].get(key, value) != value]:
            worst = max((abs(change[at]) for at in others if signal[at] == signal[lead]), default=0)
            found[key] = value if CONTRAST * worst < abs(change[lead]) else None
    return found


def _name(series: Series) -> str:
    return series.metric.partition("{")[0]


def _labels(series: Series) -> dict[str, str]:
    labels = pairs_in(series.metric.partition("{")[2])
    if series.version_label:
        labels[series.version_label] = series.labels[series.version_label]
    return {
        key: value
        for key, value in labels.items()
        if not _NO_SLICE.fullmatch(key) and value != series.caller
    }
