import sys
from argparse import Namespace

from rootward.api.analyze import explain, naming_by
from rootward.cli.analyze_arguments import DECIMAL_MARKS
from rootward.cli.output import Printer
from rootward.cli.progress import progress
from rootward.model.errors import InputError
from rootward.model.naming import Naming
from rootward.model.verdict import Verdict
from rootward.publish.text.verdict import printable
from rootward.tables.call_graph import read_call_graph
from rootward.tables.files import read_table
from rootward.tables.loading import LoadedMetrics, metrics_of
from rootward.tables.outcome import outcome_name
from rootward.tables.time_column import is_time_name
from rootward.tables.timestamps import Calendar


def run(arguments: Namespace) -> None:
    calendar = Calendar(arguments.timezone, arguments.date_order)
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
    with progress(f"Analysing {len(loaded.window.series):,} series"):
        verdict = explain(
            loaded, outcome, start, calendar, graph, arguments.method, arguments.ancestors
        )
    if arguments.report:
        _write_report(arguments, loaded, outcome, verdict)
    Printer(arguments.json).send(verdict)
    for note in filter(None, [calendar.assumption, *loaded.losses.notes]):
        print(printable(note), file=sys.stderr if arguments.json else sys.stdout)


def _write_report(
    arguments: Namespace, loaded: LoadedMetrics, outcome: str, verdict: Verdict
) -> None:
    from rootward.diagnose.chart_data import chart_data_of
    from rootward.model.report import Report
    from rootward.publish.pages import report_page

    inputs = filter(None, [arguments.file, arguments.graph])
    if arguments.report.exists() and any(map(arguments.report.samefile, inputs)):
        raise InputError(f"--report would overwrite the input {arguments.report}")
    chart_data = chart_data_of(loaded.window, outcome_name(loaded, outcome), verdict)
    arguments.report.write_text(report_page(Report(verdict, chart_data)), encoding="utf-8")


def _read(arguments: Namespace, calendar: Calendar, naming: Naming) -> LoadedMetrics:
    if str(arguments.file).startswith(("http:", "https:")):
        raise InputError("give a server's address with --prometheus")
    for option in ("query", "start", "end", "step"):
        if getattr(arguments, option):
            raise InputError(f"--{option} goes with --prometheus, not with a file")
    with progress(f"Reading {printable(arguments.file.name)}"):
        decimal = DECIMAL_MARKS.get(arguments.decimal)
        table = read_table(
            arguments.file, is_time_name, encoding=arguments.encoding, decimal=decimal
        )
        return metrics_of(table, calendar, naming)
