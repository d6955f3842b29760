"""Sets the interpreter up for a long-running command. Call it once the imports are done."""

import ctypes
import gc
import platform
import sys

_M_ARENA_MAX = -8


def tune_for_streaming() -> None:
    # Probes and scrapes share the interpreter with the analysis, and need it in short turns.
    sys.setswitchinterval(0.001)
    # A batch makes tens of thousands of short-lived objects.
    gc.freeze()
    gc.set_threshold(50_000)
    if platform.libc_ver()[0] == "glibc":
        # With a heap for each thread, what one has freed is of no use to the next.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
