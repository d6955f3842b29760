"""Works out root cause graphs in a child process, which takes its libraries' memory with it.

The child reads one request from standard input, and writes each finding as a line of JSON.
"""

import logging
import math
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout, suppress
from pathlib import Path

import msgspec

from rootward.survival.tracking.explanation import explained, finding
from rootward.survival.tracking.finding import Finding, Subject
from rootward.survival.tracking.units import Cohort

log = logging.getLogger(__name__)

_NICENESS = 10


class _Request(msgspec.Struct, frozen=True):
    subject: Subject
    cohorts: Sequence[Cohort]


class StudyProcess:
    def __init__(self, subject: Subject, seconds: float) -> None:
        self._subject, self._seconds = subject, seconds
        self._child: subprocess.Popen[bytes] | None = None
        self._is_stopped = False

    def findings(self, cohorts: Sequence[Cohort]) -> list[Finding]:
        """In order, up to and including the first that fails."""
        try:
            output, problem = self._run(msgspec.msgpack.encode(_Request(self._subject, cohorts)))
        except OSError as error:
            output, problem = b"", f"could not start ({error.strerror})"
        lines = output.split(b"\n")[:-1]
        found = [msgspec.json.decode(line, type=Finding) for line in lines]
        if len(found) < len(cohorts):
            reason = f"The study {problem}."
            found.append(finding(self._subject, cohorts[len(found)], "failed", reason))
        return found

    def _run(self, request: bytes) -> tuple[bytes, str]:
        command = [sys.executable, "-P", "-m", __name__, str(math.ceil(self._seconds))]
        pipe, env = subprocess.PIPE, {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
        # In the agent's group, a Ctrl-C would end the child first and look like a failed study.
        with subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, env=env, process_group=0
        ) as child:
            self._child = child
            _make_expendable(child.pid)
            output, errors = child.communicate(request)
        if child.returncode == -signal.SIGALRM:
            return output, "took longer than its `time_limit`"
        if child.returncode and not self._is_stopped:
            ending = errors[-2000:].decode(errors="replace")
            log.warning("the study of lifetimes ended with %d: %s", child.returncode, ending)
        return output, "failed; the agent's log has more"

    def stop(self) -> None:
        self._is_stopped = True
        if child := self._child:
            child.kill()


def _make_expendable(pid: int) -> None:
    """The child is last in line for the CPU, and first to go when memory runs out."""
    with suppress(OSError):
        os.setpriority(os.PRIO_PROCESS, pid, os.nice(0) + _NICENESS)
        Path(f"/proc/{pid}/oom_score_adj").write_text("1000")


def _serve(seconds: int) -> None:
    # The child keeps its own time, so that the limit holds even if the agent is killed.
    signal.alarm(seconds)
    request, output = msgspec.msgpack.decode(sys.stdin.buffer.read(), type=_Request), sys.stdout
    with redirect_stdout(sys.stderr):
        for cohort in request.cohorts:
            output.buffer.write(explained(request.subject, cohort).to_json() + b"\n")
            output.flush()


if __name__ == "__main__":
    _serve(int(sys.argv[1]))
