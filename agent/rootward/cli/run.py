from argparse import Namespace

from rootward.cli.logs import start_logging
from rootward.cli.output import Printer
from rootward.cli.signals import stop_on_signal
from rootward.cli.tuning import tune_for_streaming
from rootward.config.load import load_config
from rootward.runtime.service import Service


def run(arguments: Namespace) -> None:
    stop, config = stop_on_signal(), load_config(arguments.config)
    start_logging()
    tune_for_streaming()
    Service(config, [Printer(arguments.json)]).run(stop)
