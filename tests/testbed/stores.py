"""PostgreSQL and Redis on loopback, and their own command-line clients."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from queue import LifoQueue

from tests.support.processes import Process, eventually, program
from tests.testbed.layout import POSTGRES, REDIS

_POOL_SIZE = 8
_LOCK_TIMEOUT = "200ms"
# Enough that reading them all adds tens of milliseconds to a query.
_ROWS = 1_000_000
_CREATE_INDEX = "CREATE INDEX CONCURRENTLY accounts_id ON accounts (id)"
_QUERIES = {
    POSTGRES: r"UPDATE accounts SET paid = paid + 1 WHERE id = {key} \g \echo :ERROR",
    REDIS: "INCR item:{key}",
}


def _postgres_program(name):
    """Debian keeps these off the path, in a folder for each version."""
    return program(str(max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), default=name)))


def postgres_url(port):
    return f"postgresql://testbed@127.0.0.1:{port}/postgres?sslmode=disable"


def _client(store, port):
    if store == REDIS:
        return [program("redis-cli"), "-h", "127.0.0.1", "-p", str(port)]
    return [_postgres_program("psql"), "--no-psqlrc", "--quiet", postgres_url(port)]


def sql(port, *statements):
    """Their output. Each is its own transaction, and waits for locks as long as it takes."""
    command = [*_client(POSTGRES, port), "--tuples-only", "--set=ON_ERROR_STOP=1"]
    command += [f"--command={statement}" for statement in ("SET lock_timeout = 0", *statements)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@contextmanager
def postgres(folder, port):
    # PostgreSQL refuses to run as root, and no other user may enter `folder`.
    with tempfile.TemporaryDirectory() as data:
        as_owner = []
        if os.getuid() == 0:
            shutil.chown(data, "nobody")
            as_owner = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"]
        initdb = [_postgres_program("initdb"), "--no-sync", "--no-locale", "-U", "testbed", data]
        subprocess.run([*as_owner, *initdb], check=True, capture_output=True, cwd=data)
        command = [
            *(*as_owner, _postgres_program("postgres"), "-D", data, "-h", "127.0.0.1", "-p", port),
            *("--unix_socket_directories=", "--fsync=off", f"--lock_timeout={_LOCK_TIMEOUT}"),
        ]
        server = Process(command, folder / "postgres.log", port)
        try:
            is_ready = [_postgres_program("pg_isready"), "--quiet", "--dbname", postgres_url(port)]
            eventually(lambda: subprocess.call(is_ready) == 0)
            table = f"CREATE TABLE accounts AS SELECT generate_series(0, {_ROWS}) AS id, 0 AS paid"
            # Left to itself, it would vacuum and write out the new table in the middle of a run.
            sql(port, table, "VACUUM ANALYZE accounts", _CREATE_INDEX, "CHECKPOINT")
            yield
        finally:
            # After SIGTERM it would wait for its clients to leave.
            server.stop(signal.SIGINT)


def redis(folder, port):
    options = ["--bind", "127.0.0.1", "--port", port, "--dir", folder, "--save", ""]
    return Process([program("redis-server"), *options], folder / "redis.log", port)


def hold_lock(port, seconds):
    """As a careless migration would. Queries wait for the table, and then give up."""
    sql(port, f"LOCK accounts; SELECT pg_sleep({seconds})")


@contextmanager
def without_index(port):
    """Each query reads the whole table. Neither the drop nor the rebuild locks queries out."""
    sql(port, "DROP INDEX CONCURRENTLY accounts_id")
    try:
        yield
    finally:
        sql(port, _CREATE_INDEX)


class Pool:
    """Connections to a store. Each is a client process that answers a line with a line."""

    def __init__(self, store, port):
        self._query, self._idle = _QUERIES[store], LifoQueue()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        for _ in range(_POOL_SIZE):
            self._idle.put(subprocess.Popen(_client(store, port), **pipes))

    def update(self, key):
        """Whether the store took it."""
        client = self._idle.get()
        try:
            print(self._query.format(key=key), file=client.stdin, flush=True)
            answer = client.stdout.readline().strip()
        finally:
            self._idle.put(client)
        # psql says whether there was an error, and Redis gives the new count.
        return answer == "false" or answer.isdigit()
