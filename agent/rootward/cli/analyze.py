from argparse import Namespace

from rootward.api import analyze
from rootward.cli.output import Printer
from rootward.ingest.table import read_table


def run(arguments: Namespace) -> None:
    verdict = analyze(
        read_table(arguments.file),
        arguments.outcome,
        arguments.incident_start,
        arguments.graph,
        arguments.method,
        ancestors=arguments.ancestors,
    )
    Printer(arguments.json).send(verdict)
