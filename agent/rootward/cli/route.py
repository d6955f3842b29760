import logging
import threading
from argparse import Namespace

from rootward.cli.logs import start_logging
from rootward.cli.signals import stop_on_signal
from rootward.cli.tuning import tune_for_streaming
from rootward.config.load import load_config
from rootward.runtime.routing.probes import probes
from rootward.runtime.routing.router import Router
from rootward.runtime.web.server import listen, serving

log = logging.getLogger(__name__)

_LAST_TURN_SECONDS = 5


def run(arguments: Namespace) -> None:
    stop, config = stop_on_signal(), load_config(arguments.config)
    router, listener = Router(config), listen(config.http.listen)
    start_logging()
    tune_for_streaming()
    # The client can block on a dead broker, so this thread may not keep the process alive.
    thread = threading.Thread(target=router.run, args=(stop,), name="route", daemon=True)
    with serving(probes(router.status), listener):
        log.info("serving /healthz and /metrics on %s", config.http.listen)
        thread.start()
        while not stop.wait(0.25):
            if not thread.is_alive() and not stop.is_set():
                raise RuntimeError("the routing thread died")
        thread.join(_LAST_TURN_SECONDS)
