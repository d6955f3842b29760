import ctypes
import gc
import platform
import sys
from argparse import Namespace

from rootward.cli.logs import start_logging
from rootward.cli.output import Printer
from rootward.cli.signals import stop_on_signal
from rootward.config.load import load_config
from rootward.service import Service

_M_ARENA_MAX = -8


def run(arguments: Namespace) -> None:
    stop, config = stop_on_signal(), load_config(arguments.config)
    start_logging()
    # Probes and scrapes share the interpreter with the analysis, and need it in short turns.
    sys.setswitchinterval(0.001)
    # A batch makes tens of thousands of short-lived objects, none of them in a cycle.
    gc.freeze()
    gc.set_threshold(50_000)
    if platform.libc_ver()[0] == "glibc":
        # With a heap for each thread, what one has freed is of no use to the next.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
    Service(config, [Printer(arguments.json)]).run(stop)
