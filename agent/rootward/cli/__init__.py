"""The `rootward` command. Each subcommand's module is imported only when it runs."""

import io
import logging
import os
import sys
import threading
from collections.abc import Sequence
from importlib import import_module

from rootward.cli.arguments import parser
from rootward.model.errors import InputError


def entry_point() -> int:
    """`main`, for a process of its own."""
    code = main()
    if threading.active_count() > 1:
        # An analysis can't be interrupted, and the interpreter's shutdown would unwind its thread
        # through C++ code, which aborts. Output is written by the line, so none is lost.
        os._exit(code)
    return code


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parser().parse_args(argv)
    # The matrices are small, and under a CPU quota more threads only get the process throttled.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    logging.basicConfig(format="%(message)s")
    # The client reports every reconnection. The agent reports the outage, at a bounded rate.
    logging.getLogger("kafka").setLevel(logging.CRITICAL)
    try:
        import_module(f"rootward.cli.{arguments.command}").run(arguments)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except InputError as error:
        return _refuse(str(error))
    except OSError as error:
        return _refuse(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except KeyboardInterrupt:
        return 130
    return 0


def _refuse(problem: str) -> int:
    print(f"rootward: {' '.join(problem.split())}", file=sys.stderr)
    return 2
