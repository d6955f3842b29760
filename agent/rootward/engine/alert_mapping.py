"""Decides which outcome an outside alert is about."""

import re
from collections.abc import Sequence

from rootward.baseline.histogram import bucket_bound
from rootward.config.schema import Slo
from rootward.detect.watch import Watch
from rootward.model.alert import Alert
from rootward.model.errors import InputError
from rootward.model.naming import Naming, labels_of, written
from rootward.model.selector import Selector
from rootward.model.series import NAME, Series
from rootward.topology.kinds import Signal, kinds_of

# The last two are what Sloth and Pyrra put on their alerts.
_SLO_LABELS = ("rootward_slo", "alertname", "sloth_slo", "slo")
_ABOUT_ERRORS = re.compile("err|fail|5xx|availab", re.IGNORECASE)
_HISTOGRAM_QUANTILE = 0.9


def outcome_of(
    alert: Alert, watches: Sequence[Watch], series: Sequence[Series], naming: Naming
) -> Watch | Slo | None:
    """One of the scope's watches; or else a definition from its series; or None if nothing fits."""
    names = {alert.labels.get(label) for label in _SLO_LABELS}
    for watch in watches:
        if watch.slo.name in names or (watch.slo.alerts and watch.slo.alerts.matches(alert.labels)):
            return watch
    if alert.outcome:
        return _named(alert, alert.outcome, series)
    service = naming.labelled({**alert.labels, NAME: "alert"}).service
    wanted = Signal.ERRORS if _ABOUT_ERRORS.search(alert.name) else Signal.LATENCY
    if own := [watch for watch in watches if watch.services == {service}]:
        signals = kinds_of([watch.outcome_series() for watch in own]).signal
        fit = [
            (w.status().state in ("firing", "pending"), s == wanted)
            for w, s in zip(own, signals, strict=True)
        ]
        return own[fit.index(max(fit))]
    return _conventional(alert, [one for one in series if one.service == service], wanted, naming)


def _named(alert: Alert, text: str, series: Sequence[Series]) -> Slo | None:
    try:
        selector = Selector(text)
    except InputError:
        return None
    if any(selector.matches(one.labels) and bucket_bound(one.labels) is None for one in series):
        return _definition(alert, selector, is_histogram=False)
    families = ({**one.labels, NAME: one.labels[NAME].removesuffix("_bucket")} for one in series)
    if any(map(selector.matches, families)) or any(selector.matches(s.labels) for s in series):
        return _definition(alert, selector, is_histogram=True)
    return None


def _conventional(alert: Alert, own: list[Series], wanted: Signal, naming: Naming) -> Slo | None:
    """The service's errors or latency, going by the names of its series."""
    if not own:
        return None
    own = sorted(own, key=lambda one: one.name)
    buckets = [one for one in own if bucket_bound(one.labels) is not None]
    as_quantiles = [Series("", "", one.labels[NAME].removesuffix("_bucket")) for one in buckets]
    signals = kinds_of([*as_quantiles, *own]).signal
    for one, signal in zip([*buckets, *own], signals, strict=True):
        if signal == wanted and not one.labels[NAME].endswith("_sum"):
            label = next((key for key in naming.service_labels if key in one.labels), NAME)
            # Errors are often told from successes by a label alone.
            telling = labels_of(one.metric) or {} if wanted == Signal.ERRORS else {}
            matchers = {**telling, label: one.labels[label], NAME: one.labels[NAME]}
            return _definition(alert, Selector(written(matchers)), is_histogram=one in buckets)
    return None


def _definition(alert: Alert, selector: Selector, *, is_histogram: bool) -> Slo:
    subject = alert.labels.get("service") or alert.labels.get("job")
    name = (f"{alert.name}:{subject}" if subject else alert.name)[:200]
    quantile = _HISTOGRAM_QUANTILE if is_histogram else None
    # The threshold is never consulted: the alert decides when the incident begins and ends.
    return Slo(name=name, series=selector, quantile=quantile, above=0)
