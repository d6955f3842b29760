import sys
from argparse import Namespace

from rootward.cli.logs import start_logging
from rootward.cli.output import Printer
from rootward.cli.signals import stop_on_signal
from rootward.config.load import load_config
from rootward.service import Service


def run(arguments: Namespace) -> None:
    stop, config = stop_on_signal(), load_config(arguments.config)
    start_logging()
    # Probes and scrapes share the interpreter with the analysis, and need it in short turns.
    sys.setswitchinterval(0.001)
    Service(config, [Printer(arguments.json)]).run(stop)
