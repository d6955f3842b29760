"""What the dashboard shows: first the answer, then the SLOs, then the agent's health."""

from deploy.monitoring import panels
from deploy.monitoring.panels import Json
from rootward.publish.metrics import Exported
from rootward.publish.sinks.grafana import TAG

_SLO_STATES = {"ok": "green", "no_data": "gray", "pending": "yellow", "firing": "red"}
_ROLE_COLOURS = {"cause": "#e02f44", "suspect": "#ff9830", "symptom": "#5794f2"}
_VERDICT_COLOURS = {"insufficient_data": "gray", "inconclusive": "orange", "found": "red"}
_NAME = "slo, scope, service"
_ENTRY = f"{_NAME}, rank"


def _series(metric: Exported | str, *matchers: str) -> str:
    """The metric, within the dashboard's variables."""
    labels = metric.labels if isinstance(metric, Exported) else []
    chosen = ['job="$job"', *(f'{name}=~"${name}"' for name in ("scope", "slo") if name in labels)]
    selector = f"{metric}{{{', '.join([*chosen, *matchers])}}}"
    if "service" not in labels:
        return selector
    # Without honor_labels, a target's own `service` label pushes ours aside.
    return _labelled(selector, "service", "$1", "exported_service", "(.+)")


def _labelled(query: str, label: str, value: str, source: str, pattern: str) -> str:
    return f'label_replace({query}, "{label}", "{value}", "{source}", "{pattern}")'


def _joined(query: str, label: str, separator: str, *sources: str) -> str:
    quoted = ", ".join(f'"{text}"' for text in (label, separator, *sources))
    return f"label_join({query}, {quoted})"


def _once(metric: Exported) -> str:
    """Without the target's labels, and once even while two replicas hand over."""
    return f"max by ({', '.join(metric.labels)}) ({_series(metric)})"


def _rate(metric: Exported | str, by: str = "") -> str:
    return f"sum by ({by}) (rate({_series(metric)}[$__rate_interval]))"


def _states(title: str, description: str, metric: Exported, colours: dict[str, str]) -> Json:
    """A timeline of a metric whose last label is the state."""
    each = (_series(metric, f'{metric.labels[-1]}="{state}"') for state in colours)
    numbered = " or ".join(f"{place} * ({query} == 1)" for place, query in enumerate(each, 1))
    legends = {"{{slo}} {{scope}}": f"max by (slo, scope) ({numbered})"}
    states = [(state.replace("_", " "), colour) for state, colour in colours.items()]
    return panels.timeline(title, description, legends, states)


def _described(entries: str) -> str:
    """With their kind, finding and slice. An earlier release exported none, and its rows stay."""
    info = f"topk by ({_ENTRY}) (1, {_once(Exported.CAUSE_INFO)})"
    joined = f"{entries} * on ({_ENTRY}) group_left (kind, finding, slice) {info}"
    return f"({joined} or on ({_ENTRY}) {entries})"


def _best_of_its_name() -> str:
    """The entries that the metrics with no rank describe."""
    return f"topk by ({_NAME}) (1, {_once(Exported.CAUSE_SCORE)})"


def _ranked_causes() -> Json:
    status = f"topk by (slo, scope) (1, {_once(Exported.VERDICT)})"
    share = f'count_values by ({_NAME}) ("share", round(100 * {_once(Exported.CAUSE_SHARE)}))'
    with_share = f"{_best_of_its_name()} * on ({_NAME}) group_left (share) {share}"
    scores = f"round({with_share} or on ({_ENTRY}) {_once(Exported.CAUSE_SCORE)}, 0.01)"
    columns = {
        "rank": "Rank",
        "service": "Name",
        "kind": "Kind",
        "role": "Role",
        "finding": "Finding",
        "slice": "Slice",
        "status": "Verdict",
        "Value": "Score",
        "share": "Explains, %",
        "slo": "SLO",
        "scope": "Scope",
    }
    return panels.table(
        "Ranked causes",
        "Of the incidents open at the end of the time range. Unless the verdict is found, "
        "this only lists what changed. A score is a probability among the candidates.",
        f"{_described(scores)} * on (slo, scope) group_left (status) {status}",
        columns,
    )


def _cause_graph() -> Json:
    """The panel finds fields by their own names, so all that it shows is put into labels."""
    kinds = f"group by ({_NAME}, kind) ({_described(_best_of_its_name())})"
    nodes = _once(Exported.GRAPH_NODE)
    nodes = f"{nodes} * on ({_NAME}) group_left (kind) {kinds} or on ({_NAME}) {nodes}"
    nodes = _joined(nodes, "id", "/", "scope", "slo", "service")
    nodes = _joined(_joined(nodes, "title", "", "service"), "subtitle", " ", "slo", "scope")
    nodes = _joined(_joined(nodes, "mainstat", "", "role"), "secondarystat", "", "kind")
    for role, colour in {".*": "gray", **_ROLE_COLOURS}.items():
        nodes = _labelled(nodes, "color", colour, "role", role)
    edges = _once(Exported.GRAPH_EDGE)
    for end in ("source", "target"):
        edges = _joined(edges, end, "/", "scope", "slo", end)
    return panels.node_graph(
        "Cause graph",
        "Arrows lead from a ranked entry towards the SLO, where the links are known.",
        nodes,
        _joined(edges, "id", " to ", "source", "target"),
    )


def _first_ranked() -> Json:
    found = _series(Exported.VERDICT, 'status="found"')
    first = _series(Exported.CAUSE_SCORE, 'rank="1"')
    query = _described(f"group by ({_ENTRY}) ({first} and on (slo, scope) {found})")
    return panels.timeline(
        "Service to look at",
        "The first in the ranking, while the verdict is found.",
        {"{{kind}} {{service}} ({{finding}}) for {{slo}} {{scope}}": query},
        [("cause", "red")],
    )


def _confidence() -> Json:
    legends = {"{{slo}} {{scope}}": _once(Exported.CONFIDENCE)}
    return panels.chart("Confidence", Exported.CONFIDENCE.description, "percentunit", legends)


def _slos() -> list[Json]:
    burn = {"{{slo}} {{scope}} {{window}}": _once(Exported.SLO_BURN)}
    value = {"{{slo}} {{scope}}": _once(Exported.SLO_VALUE)}
    return [
        _states("SLO state", "No data is never shown as ok.", Exported.SLO_STATE, _SLO_STATES),
        panels.chart("Burn rate", "At 1, the budget lasts exactly its period.", "none", burn),
        panels.chart("SLO value", Exported.SLO_VALUE.description, "short", value),
    ]


def _gauge(title: str, metric: Exported, unit: str) -> Json:
    legend = " ".join(f"{{{{{label}}}}}" for label in (*metric.labels, "instance"))
    return panels.chart(title, metric.description, unit, {legend: _series(metric)})


def _input_health() -> list[Json]:
    flow = {
        "used by {{instance}}": _rate(Exported.SAMPLES, "instance"),
        "{{reason}}": _rate(Exported.DROPPED, "reason"),
    }
    doing = f"1 + {_series(Exported.CONNECTED)} * (1 + ({_series(Exported.SHARDS)} == bool 0))"
    states = [("no Kafka", "red"), ("analysing", "green"), ("standing by", "blue")]
    return [
        panels.timeline("Replicas", "What each analyser does.", {"{{instance}}": doing}, states),
        panels.chart("Samples", "Used, and left out by reason, per second.", "short", flow),
        _gauge("Kafka lag", Exported.LAG, "short"),
        _gauge("Input silence", Exported.SILENCE, "s"),
    ]


def _work_health() -> list[Json]:
    analyses = {
        "busy": _rate(Exported.ANALYSIS_TIME),
        "failures per second": _rate(Exported.ANALYSIS_FAILURES),
        "waiting": f"sum({_series(Exported.JOBS)})",
    }
    delivery = {
        "{{sink}} waiting": f"sum by (sink) ({_series(Exported.SINK_WAITING)})",
        "{{sink}} failures per second": _rate(Exported.SINK_FAILURES, "sink"),
        "{{sink}} given up": f"sum by (sink) ({_series(Exported.SINK_GIVEN_UP)})",
    }
    return [
        _gauge("Series", Exported.SERIES, "short"),
        _gauge("History", Exported.HISTORY, "s"),
        panels.chart("Analyses", "Busy is the part of the time spent on them.", "short", analyses),
        panels.chart("Delivery", "Verdicts, by sink.", "short", delivery),
    ]


def _process_health() -> list[Json]:
    cpu = {"{{instance}}": _rate("process_cpu_seconds_total", "instance")}
    memory = {"{{instance}}": _series("process_resident_memory_bytes")}
    return [
        panels.chart("CPU", "Cores used.", "short", cpu),
        panels.chart("Memory", "Resident.", "bytes", memory),
    ]


def _variable(name: str, label: str, selector: str, *, several: bool) -> Json:
    variable = {
        "type": "query",
        "name": name,
        "label": label,
        "datasource": panels.DATA_SOURCE,
        "query": f"label_values({selector}, {name})",
        "refresh": 2,
        "sort": 1,
    }
    # Unlike the list of all values, `.*` also matches an SLO that has no scope.
    everything = {"multi": True, "includeAll": True, "allValue": ".*"}
    chosen = {"current": {"text": "All", "value": "$__all"}}
    return variable | everything | chosen if several else variable


def dashboard() -> Json:
    slos = f'{Exported.SLO_STATE}{{job="$job"}}'
    variables = [
        {"type": "datasource", "name": "datasource", "label": "Data source", "query": "prometheus"},
        _variable("job", "Agent", str(Exported.SHARDS), several=False),
        _variable("scope", "Scope", slos, several=True),
        _variable("slo", "SLO", slos, several=True),
    ]
    annotations = {
        "name": "Rootward verdicts",
        "datasource": {"type": "grafana", "uid": "-- Grafana --"},
        "enable": True,
        "iconColor": "red",
        "target": {"type": "tags", "tags": [TAG], "matchAny": False, "limit": 100},
    }
    incidents = _states("Incidents", "By verdict.", Exported.VERDICT, _VERDICT_COLOURS)
    rows = [
        (7, [_ranked_causes()]),
        (12, [_cause_graph(), _confidence()]),
        (6, [incidents, _first_ranked()]),
        (8, _slos()),
        (7, _input_health()),
        (7, _work_health()),
        (6, _process_health()),
    ]
    return {
        "uid": "rootward",
        "title": "Rootward",
        "tags": [TAG],
        "schemaVersion": 39,
        "graphTooltip": 1,
        "refresh": "15s",
        "time": {"from": "now-1h", "to": "now"},
        "templating": {"list": variables},
        "annotations": {"list": [annotations]},
        "panels": panels.laid_out(rows),
    }
