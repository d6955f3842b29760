import sys
from argparse import Namespace

from rootward.api import explain, naming_by
from rootward.cli.analyze_arguments import DECIMAL_MARKS
from rootward.cli.output import Printer
from rootward.cli.progress import progress
from rootward.errors import InputError
from rootward.ingest.call_graph import read_call_graph
from rootward.ingest.tables.files import read_table
from rootward.ingest.tables.history import History, history_of
from rootward.ingest.tables.time_column import is_time_name
from rootward.ingest.tables.timestamps import Calendar
from rootward.naming import Naming
from rootward.publish.text import printable


def run(arguments: Namespace) -> None:
    calendar = Calendar(arguments.timezone, arguments.date_order)
    graph = read_call_graph(arguments.graph, arguments.encoding)
    naming = naming_by(arguments.service_label)
    if arguments.file:
        history, outcome = _read(arguments, calendar, naming), arguments.outcome
        # After the table, whose dates may show the order of day and month.
        start = calendar.incident_start(arguments.incident_start)
    else:
        from rootward.cli.analyze_prometheus import fetch

        start = calendar.incident_start(arguments.incident_start)
        history, outcome = fetch(arguments, start, calendar, naming)
    with progress(f"Analysing {len(history.window.series):,} series"):
        verdict = explain(
            history, outcome, start, calendar, graph, arguments.method, arguments.ancestors
        )
    Printer(arguments.json).send(verdict)
    for note in filter(None, [calendar.assumption, *history.losses.notes]):
        print(printable(note), file=sys.stderr if arguments.json else sys.stdout)


def _read(arguments: Namespace, calendar: Calendar, naming: Naming) -> History:
    for option in ("query", "start", "end", "step"):
        if getattr(arguments, option):
            raise InputError(f"--{option} goes with --prometheus, not with a file")
    with progress(f"Reading {printable(arguments.file.name)}"):
        decimal = DECIMAL_MARKS.get(arguments.decimal)
        table = read_table(
            arguments.file, is_time_name, encoding=arguments.encoding, decimal=decimal
        )
        return history_of(table, calendar, naming)
