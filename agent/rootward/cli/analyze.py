import sys
from argparse import Namespace

from rootward.api.analyze import explain, inputs_of, naming_by, verdict_of
from rootward.cli.analyze_arguments import DECIMAL_MARKS
from rootward.cli.output import Printer
from rootward.cli.progress import progress
from rootward.cli.report_path import check_report_path
from rootward.diagnose.extracts.reading import inputs_from
from rootward.diagnose.pipeline import Inputs, Result
from rootward.model.errors import InputError
from rootward.model.extract import Question
from rootward.model.naming import Naming
from rootward.model.verdict import Verdict
from rootward.publish.text.verdict import printable
from rootward.tables.call_graph import read_call_graph
from rootward.tables.files import read_bytes, read_table
from rootward.tables.loading import LoadedMetrics, Losses, metrics_of
from rootward.tables.time_column import is_time_name
from rootward.tables.timestamps import Calendar


def run(arguments: Namespace) -> None:
    calendar = Calendar(arguments.timezone, arguments.date_order)
    if arguments.file:
        _check_file_options(arguments)
    files = filter(None, [arguments.file, arguments.graph, arguments.context])
    check_report_path(arguments.report, files)
    loaded, outcome, inputs = (_downloaded if arguments.context else _given)(arguments, calendar)
    with progress(f"Analysing {len(loaded.window.series):,} series"):
        result = explain(inputs, calendar)
    verdict = verdict_of(result, outcome, loaded.losses)
    if arguments.report:
        _write_report(arguments, loaded, result, verdict)
    Printer(arguments.json).send(verdict)
    for note in filter(None, [calendar.assumption, *loaded.losses.notes]):
        print(printable(note), file=sys.stderr if arguments.json else sys.stdout)


def _given(arguments: Namespace, calendar: Calendar) -> tuple[LoadedMetrics, str, Inputs]:
    graph = read_call_graph(arguments.graph, arguments.encoding)
    naming = naming_by(arguments.service_label)
    if arguments.file:
        loaded, outcome = _read(arguments, calendar, naming), arguments.outcome
        # After the table, whose dates may show the order of day and month.
        start = calendar.incident_start(arguments.incident_start)
    else:
        from rootward.cli.analyze_prometheus import fetch

        start = calendar.incident_start(arguments.incident_start)
        loaded, outcome = fetch(arguments, start, calendar, naming)
    question = Question(outcome, start, arguments.method, arguments.ancestors)
    return loaded, outcome, inputs_of(loaded, question, graph)


def _downloaded(arguments: Namespace, calendar: Calendar) -> tuple[LoadedMetrics, str, Inputs]:
    for option in ("prometheus", "graph", "service_label", "decimal"):
        if getattr(arguments, option):
            raise InputError(f"--{option.replace('_', '-')} does not go with --context")
    try:
        # As the table has it, whose times may be too small to pass for Unix seconds.
        start: float | None = float(arguments.incident_start or "")
    except ValueError:
        start = calendar.incident_start(arguments.incident_start)
    question = Question(arguments.outcome, start, arguments.method, arguments.ancestors)
    inputs = inputs_from(read_bytes(arguments.file), read_bytes(arguments.context), question)
    return LoadedMetrics(inputs.window, Losses()), arguments.outcome, inputs


def _write_report(
    arguments: Namespace, loaded: LoadedMetrics, result: Result, verdict: Verdict
) -> None:
    from rootward.diagnose.chart_data import chart_data_of
    from rootward.diagnose.extracts.keeping import extract_of
    from rootward.model.report import Report
    from rootward.publish.pages import report_page

    chart_data = chart_data_of(loaded.window, result.inputs.question.outcome, verdict)
    report = Report(verdict, chart_data, extract_of(result))
    arguments.report.write_text(report_page(report), encoding="utf-8")


def _check_file_options(arguments: Namespace) -> None:
    if str(arguments.file).startswith(("http:", "https:")):
        raise InputError("give a server's address with --prometheus")
    for option in ("query", "start", "end", "step"):
        if getattr(arguments, option):
            raise InputError(f"--{option} goes with --prometheus, not with a file")


def _read(arguments: Namespace, calendar: Calendar, naming: Naming) -> LoadedMetrics:
    with progress(f"Reading {printable(arguments.file.name)}"):
        decimal = DECIMAL_MARKS.get(arguments.decimal)
        table = read_table(
            arguments.file, is_time_name, encoding=arguments.encoding, decimal=decimal
        )
        return metrics_of(table, calendar, naming)
