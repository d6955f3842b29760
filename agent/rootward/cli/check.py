from argparse import Namespace
from collections.abc import Iterator
from typing import Any

import msgspec

from rootward.cli.sampling import sampled
from rootward.config.load import load_config
from rootward.config.schema import Config
from rootward.detect.error_count import Siblings
from rootward.detect.indicators import indicator_for
from rootward.detect.near_miss import NearMisses
from rootward.detect.series_set import SeriesSet
from rootward.engine.engine import Engine
from rootward.engine.inspection import inspect
from rootward.model.errors import InputError
from rootward.publish.text.topology import summary_lines
from rootward.publish.text.verdict import printable
from rootward.tables.call_graph import read_call_graph
from rootward.topology.inspection import Inspection

_EXAMPLES = 3


def run(arguments: Namespace) -> None:
    config = load_config(arguments.config)
    read_call_graph(config.graph)
    found: dict[str, Any] = {"valid": True, "slos": {slo.name: [] for slo in config.slos}}
    summary: list[str] = []
    if arguments.connect:
        inspection = inspect(engine := sampled(config))
        found |= _findings(config, engine, inspection)
        summary = [*summary_lines(inspection), "`rootward inspect --connect` says more."]
    if arguments.notify:
        found["notified"] = _notified(config)
    if arguments.json:
        print(msgspec.json.encode(found).decode())
    else:
        print("\n".join(map(printable, [f"{arguments.config} is valid.", *_lines(found, summary)])))
    if failed := {name: problem for name, problem in found.get("notified", {}).items() if problem}:
        raise InputError("; ".join(f"{name}: {problem}" for name, problem in failed.items()))


def _notified(config: Config) -> dict[str, str | None]:
    from rootward.publish.sinks import notify_sinks, send_test

    if not (sinks := notify_sinks(config.notify, lambda _: None)):
        raise InputError("--notify needs a destination in the config's `notify` section")
    return send_test(sinks)


def _findings(config: Config, engine: Engine, inspection: Inspection) -> dict[str, Any]:
    held = [series for series in engine.table.series if series]
    near = NearMisses(held)
    watched = {watch.status().title: watch.indicator for watch in engine.watches}
    # With a `scope_label`, there is no watch until some selector has matched.
    indicators = watched or {slo.name: indicator_for(slo, config.step) for slo in config.slos}

    def matches(series_set: SeriesSet) -> dict[str, Any]:
        names = sorted(series.name for series in series_set.members.values())
        return {
            "selector": series_set.selector.text,
            "series": len(names),
            "examples": names[:_EXAMPLES],
            "hint": "" if names else near.hint(series_set.selector, [series_set]) or "",
        }

    def per_selector(series_sets: tuple[SeriesSet, ...]) -> list[dict[str, Any]]:
        by_size = sorted(
            series_sets, key=lambda s: -1 if isinstance(s, Siblings) else len(s.members)
        )
        best = {series_set.selector: series_set for series_set in by_size}
        return [matches(series_set) for series_set in series_sets if series_set in best.values()]

    return {
        "samples": engine.store.accepted,
        "series": len(held),
        "services": _names(inspection, "service"),
        "dependencies": _names(inspection, "dependency"),
        "nodes": _names(inspection, "node"),
        "dropped": dict(+engine.dropped),
        "slos": {title: per_selector(one.series_sets) for title, one in indicators.items()},
    }


def _names(inspection: Inspection, kind: str) -> list[str]:
    readings = (one for one in inspection.readings if one.kind == kind and not one.ignored)
    return sorted({one.service or "" for one in readings})


def _lines(found: dict[str, Any], summary: list[str]) -> Iterator[str]:
    if "samples" in found:
        yield f"Read {found['samples']:,} samples of {found['series']:,} series."
        yield from summary
        yield from (f"Left out {n:,}: {reason}" for reason, n in found["dropped"].items())
    for name, problem in found.get("notified", {}).items():
        yield f"{name}: {'failed' if problem else 'test message sent'}"
    for name, selectors in found["slos"].items():
        yield f"SLO {name}"
        for match in selectors:
            hint = f"; {match['hint']}" if match["hint"] else ""
            yield f"  {match['selector']} matches {match['series']} series{hint}"
            yield from (f"    {example}" for example in match["examples"])
