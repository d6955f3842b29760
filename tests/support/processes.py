"""Real programs on loopback, and waiting for them."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest


def program(name):
    """The path of a program. Its absence skips the test, except in CI."""
    path = shutil.which(name, path=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return path


def free_port():
    """Left in TIME_WAIT, so that a server can bind it but no other test is handed it."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = listener.getsockname()
        with socket.create_connection(address):
            listener.accept()[0].close()
    return address[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def eventually(check, seconds=60):
    """The first true result of `check`."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.1)
    return result


class Process:
    """A program in a process group of its own, so that stopping it ends its children too."""

    def __init__(self, command, log, port=None, env=None):
        self.command, self.log, self.port = [str(part) for part in command], log, port
        self.env = {**os.environ, **(env or {})}
        self.start()

    def start(self):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self.command, stdout=log, stderr=log, env=self.env, start_new_session=True
            )
        if self.port:
            eventually(lambda: is_listening(self.port) or self.process.poll() is not None)
            assert self.process.poll() is None, self.output

    def stop(self, sent=signal.SIGTERM):
        if self.process.poll() is None:
            os.killpg(self.process.pid, sent)
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(20)
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
        code = self.process.wait()
        if self.port:
            eventually(lambda: not is_listening(self.port))
        return code

    @contextmanager
    def frozen(self):
        os.killpg(self.process.pid, signal.SIGSTOP)
        try:
            yield
        finally:
            os.killpg(self.process.pid, signal.SIGCONT)

    def has_unread_request(self):
        """Whether a client is waiting for it, going by the kernel's receive queues."""
        sockets = (line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:])
        return any(
            local.endswith(f":{self.port:04X}") and int(queues.partition(":")[2], 16)
            for _, local, _, _, queues, *_ in sockets
        )

    @property
    def output(self):
        return self.log.read_text(errors="replace")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
