"""One verdict from past metrics."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, tzinfo

from msgspec.structs import asdict, replace

from rootward.diagnose.evidence import MOST_EXAMPLES
from rootward.diagnose.pipeline import Inputs, Result, analyse
from rootward.model.errors import InputError, check_choice
from rootward.model.extract import Question
from rootward.model.methods import AncestorStep, Method
from rootward.model.naming import Naming
from rootward.model.series import plain_name
from rootward.model.verdict import Skipped, Verdict
from rootward.tables.call_graph import GraphSource, mismatches, named_as, read_call_graph
from rootward.tables.dates import DateOrder
from rootward.tables.files import TableSource, read_table
from rootward.tables.loading import LoadedMetrics, Losses, metrics_of
from rootward.tables.outcome import outcome_name
from rootward.tables.table import DecimalMark
from rootward.tables.time_column import is_time_name
from rootward.tables.timestamps import Calendar

log = logging.getLogger("rootward.api")


def analyze(
    table: TableSource,
    outcome: str,
    incident_start: float | str | datetime | None = None,
    graph: GraphSource = None,
    method: Method = "auto",
    *,
    ancestors: AncestorStep | None = None,
    timezone: str | tzinfo | None = None,
    service_labels: Sequence[str] = (),
    date_order: DateOrder | None = None,
    decimal: DecimalMark | None = None,
) -> Verdict:
    """Ranks the services that may have caused the change in the series `outcome`.

    `table` is a DataFrame or a file, wide or long, with a `time` column or a time index. Without
    `incident_start` the onset is searched for. `graph` is the path of a `caller,callee` CSV, or
    such pairs. Times with no zone are in `timezone`, by default UTC. Bad input raises `InputError`,
    and whatever had to be left out is logged as a warning.
    """
    check_choice("method", method, Method)
    check_choice("ancestors", ancestors or "pairwise", AncestorStep)
    check_choice("decimal", decimal or ".", DecimalMark)
    cells = read_table(table, is_time_name, decimal=decimal)
    calendar = Calendar(timezone, date_order)
    loaded = metrics_of(cells, calendar, naming_by(service_labels))
    start = calendar.incident_start(incident_start)
    question = Question(str(outcome), start, method, ancestors)
    inputs = inputs_of(loaded, question, read_call_graph(graph))
    verdict = verdict_of(explain(inputs, calendar), question.outcome, loaded.losses)
    if calendar.assumption:
        log.info("%s", calendar.assumption)
    for note in loaded.losses.notes:
        log.warning("%s", note)
    return verdict


def naming_by(service_labels: Sequence[str]) -> Naming:
    """The given labels name a service ahead of the usual ones."""
    labels = [service_labels] if isinstance(service_labels, str) else service_labels
    return Naming([*map(plain_name, labels)])


def inputs_of(
    loaded: LoadedMetrics, question: Question, graph: Sequence[tuple[str, str]]
) -> Inputs:
    """The question's outcome is as the user spelt it."""
    name = outcome_name(loaded, loaded.as_held(question.outcome))
    window = loaded.window_for(name)
    services = {series.service for series in window.series}
    graph = named_as(graph, services)
    loaded.losses.notes += mismatches(graph, services)
    return Inputs.of(window, replace(question, outcome=name), graph)


def explain(inputs: Inputs, calendar: Calendar) -> Result:
    start, first, last = inputs.question.start, inputs.window.times[0], inputs.window.times[-1]
    if start is not None and not first <= start <= last:
        raise InputError(
            f"the incident start, {calendar.written(start)}, is outside the data, which run from "
            f"{calendar.written(first)} to {calendar.written(last)}. {calendar.assumption}".strip()
        )
    return analyse(inputs)


def verdict_of(result: Result, outcome: str, losses: Losses) -> Verdict:
    diagnosis, last = result.diagnosis, result.inputs.window.times[-1]
    diagnosis = replace(diagnosis, skipped=(*diagnosis.skipped, *_skipped(losses)))
    return Verdict(
        id=f"{outcome}-{int(diagnosis.onset or last)}",
        revision=1,
        state="firing",
        slo=outcome,
        **asdict(diagnosis),
    )


def _skipped(losses: Losses) -> list[Skipped]:
    by_reason = defaultdict(list)
    for name, (reason, _) in sorted(losses.skipped.items()):
        by_reason[reason].append(name)
    return [
        Skipped(reason=reason, count=len(names), examples=tuple(names[:MOST_EXAMPLES]))
        for reason, names in by_reason.items()
    ]
