"""Takes stock of the series held. It reads every one, so it is not for every poll."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from rootward.baseline.series_table import SeriesTable
from rootward.config.schema import Slo
from rootward.detect.indicators import indicator_for
from rootward.detect.near_miss import NearMisses
from rootward.detect.watch import Watch
from rootward.model.inventory import Inventory, Measure, Unmatched
from rootward.model.selector import Selector
from rootward.model.series import NAME, Series
from rootward.topology.calls import calls_in
from rootward.topology.evidence import not_evidence
from rootward.topology.kinds import unit_of

_MOST_HINTS = 10


def inventory_of(table: SeriesTable, slos: Sequence[Slo], watches: Iterable[Watch]) -> Inventory:
    """Finds the names that `inspect` does, but reads no labels anew, which costs far more."""
    held = [series for series in table.series if series]
    matching = [watch for watch in watches if watch.matched]
    ignored = not_evidence(held)
    # A series about nobody goes by its metric's name.
    owned = [
        one
        for at, one in enumerate(held)
        if not (at in ignored or one.is_node or one.service == one.labels[NAME])
    ]
    calls = calls_in(owned)
    return Inventory(
        workloads=frozenset({one.service for one in owned}.union(*calls)),
        nodes=_nodes(table, held),
        calls=frozenset(calls),
        unmatched=tuple(_unmatched(slos, matching, held)),
        measures={name: _measure(w) for name, w in {w.slo.name: w for w in matching}.items()},
    )


def _nodes(table: SeriesTable, held: Sequence[Series]) -> frozenset[str]:
    hosts = {(one.scope, one.origin.node) for one in held if not (one.is_node or one.is_orphan)}
    named = {table.topology.directory(scope).node(host) for scope, host in hosts if host}
    return frozenset(named | {one.service for one in held if one.is_node})


def _unmatched(
    slos: Sequence[Slo], watches: Sequence[Watch], held: Sequence[Series]
) -> Iterator[Unmatched]:
    matched: defaultdict[str, set[Selector]] = defaultdict(set)
    for watch in watches:
        sets = watch.indicator.series_sets
        matched[watch.slo.name].update(found.selector for found in sets if found.members)
    missing = [
        (slo, selector)
        for slo in slos
        for selector in (slo.series, slo.total, slo.bad)
        if selector and selector not in matched[slo.name]
    ]
    # The hints go first to the SLOs that have no series at all.
    missing.sort(key=lambda pair: bool(matched[pair[0].name]))
    near = NearMisses(held if missing else ())
    for at, (slo, selector) in enumerate(missing):
        hint = near.hint(selector, indicator_for(slo, 1).series_sets) if at < _MOST_HINTS else None
        yield Unmatched(slo.name, selector.text, hint, counts_errors=selector is slo.bad)


def _measure(watch: Watch) -> Measure:
    if watch.slo.under is not None:
        # The outcome is a share, but the limit is in the histogram's unit.
        bucket = next(iter(watch.indicator.sources.values()))
        return Measure(bucket.labels[NAME].removesuffix("_bucket"), unit_of(bucket))
    outcome = watch.outcome_series()
    return Measure(outcome.metric, unit_of(outcome), outcome.per_second)
