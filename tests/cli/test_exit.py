import subprocess
import sys

import pytest

from tests.support.agent import write_config
from tests.support.streams import LATENCY_SLO

pytestmark = pytest.mark.process

WITH_A_BUSY_THREAD = """
import runpy, threading
import re2

def match():
    while True:
        re2.fullmatch("a*", "a" * 1000)
        busy.set()

busy = threading.Event()
threading.Thread(target=match, daemon=True).start()
busy.wait()
runpy.run_module("rootward", run_name="__main__")
"""


@pytest.mark.parametrize(
    ("slos", "code", "said"), [([LATENCY_SLO], 0, "is valid"), ([], 2, "slos")]
)
def test_a_thread_in_native_code_changes_neither_exit_code_nor_output(tmp_path, slos, code, said):
    config = write_config(tmp_path, {"slos": slos})
    command = [sys.executable, "-E", "-c", WITH_A_BUSY_THREAD, "check", "--config", config]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert result.returncode == code, result.stderr
    assert said in result.stdout + result.stderr
