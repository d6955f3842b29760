"""Serves `/metrics` and `/healthz` from a thread of its own."""

import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import uvicorn
from prometheus_client import CollectorRegistry, ProcessCollector
from prometheus_client.exposition import choose_encoder
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from rootward.config.values import Address
from rootward.errors import InputError
from rootward.publish.metrics import StatusCollector
from rootward.status import Status


def application(status: Callable[[], Status]) -> Starlette:
    registry = CollectorRegistry()
    registry.register(StatusCollector(status))
    ProcessCollector(registry=registry)

    async def metrics(request: Request) -> Response:
        encode, content_type = choose_encoder(request.headers.get("accept", ""))
        return Response(encode(registry), headers={"content-type": content_type})

    async def healthz(_: Request) -> Response:
        # Only the process itself counts: restarting the agent would not bring Kafka back.
        return PlainTextResponse("ok\n")

    return Starlette(routes=[Route("/metrics", metrics), Route("/healthz", healthz)])


@contextmanager
def serving(app: Starlette, address: Address) -> Iterator[Address]:
    """Yields the address in use, which tells the port if it was given as 0."""
    family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
    try:
        listener = socket.create_server((address.host, address.port), family=family)
    except OSError as error:
        raise InputError(f"http.listen: cannot listen on {address}: {error.strerror}") from None
    settings = uvicorn.Config(
        app, log_config=None, access_log=False, lifespan="off", ws="none", server_header=False
    )
    server = uvicorn.Server(settings)
    thread = threading.Thread(target=server.run, args=([listener],), name="http", daemon=True)
    thread.start()
    try:
        yield Address(f"{str(address).rpartition(':')[0]}:{listener.getsockname()[1]}")
    finally:
        server.should_exit = True
        thread.join(1)
