import logging
import signal
import threading
from argparse import Namespace

from rootward.cli.output import Printer
from rootward.config.load import load_config
from rootward.service import Service


def run(arguments: Namespace) -> None:
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())
    config = load_config(arguments.config)
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", force=True)
    logging.getLogger("rootward").setLevel(logging.INFO)
    Service(config, [Printer(arguments.json)]).run(stop)
