"""Runs the application on a thread of its own."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from starlette.applications import Starlette

from rootward.config.values import Address
from rootward.model.errors import InputError

_MOST_CONNECTIONS = 200


def listen(address: Address) -> socket.socket:
    family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
    try:
        return socket.create_server((address.host, address.port), family=family)
    except OSError as error:
        raise InputError(f"http.listen: cannot listen on {address}: {error.strerror}") from None


@contextmanager
def serving(app: Starlette, listener: socket.socket) -> Iterator[None]:
    settings = uvicorn.Config(
        app,
        log_config=None,
        # A report's link carries its key.
        access_log=False,
        lifespan="off",
        ws="none",
        server_header=False,
        proxy_headers=False,
        limit_concurrency=_MOST_CONNECTIONS,
    )
    server = uvicorn.Server(settings)
    thread = threading.Thread(target=server.run, args=([listener],), name="http", daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join(1)
