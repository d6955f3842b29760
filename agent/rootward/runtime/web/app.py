"""The routes."""

import time
from collections.abc import Awaitable, Callable, Sequence
from typing import Protocol

from prometheus_client import CollectorRegistry, ProcessCollector
from prometheus_client.exposition import choose_encoder
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from rootward.ingest.alertmanager import Notice
from rootward.model.report import Report
from rootward.model.status import AgentStatus
from rootward.model.verdict import Verdict
from rootward.publish import pages
from rootward.publish.metrics import StatusCollector
from rootward.runtime.web.access import Access
from rootward.runtime.web.refusals import PRIVATE, Refusal, RefusedError, explain
from rootward.runtime.web.webhook import Webhook
from rootward.survival.tracking.finding import Finding

_MOST_PAGES_AT_ONCE = 16


class Agent(Protocol):
    def status(self) -> AgentStatus: ...

    def reports(self) -> dict[str, Report]: ...

    def findings(self) -> Sequence[Finding]: ...

    def receive(self, notices: Sequence[Notice]) -> bool: ...


class _Routes:
    def __init__(self, agent: Agent, access: Access) -> None:
        self._agent, self._access = agent, access
        self._registry = CollectorRegistry()
        self._registry.register(StatusCollector(agent.status))
        ProcessCollector(registry=self._registry)
        self._webhook = Webhook(agent.receive)
        self._pages = 0

    def page(
        self, render: Callable[[Request], Response]
    ) -> Callable[[Request], Awaitable[Response]]:
        """Renders in a thread, and only a few at once, so that pages never delay a probe."""

        async def endpoint(request: Request) -> Response:
            if self._pages >= _MOST_PAGES_AT_ONCE:
                raise RefusedError(Refusal.BUSY)
            self._pages += 1
            try:
                return await run_in_threadpool(render, request)
            finally:
                self._pages -= 1

        return endpoint

    async def healthz(self, _: Request) -> Response:
        # Only the process itself counts: restarting the agent would not bring Kafka back.
        return PlainTextResponse("ok\n")

    async def metrics(self, request: Request) -> Response:
        encode, content_type = choose_encoder(request.headers.get("accept", ""))
        return Response(encode(self._registry), headers={"content-type": content_type})

    def index(self, request: Request) -> Response:
        self._require(request)
        status, findings = self._agent.status(), self._agent.findings()
        page = pages.index_page(status, self._verdicts(), self._access.path, time.time(), findings)
        return Response(page, headers=PRIVATE, media_type="text/html")

    def index_json(self, request: Request) -> Response:
        self._require(request)
        status, verdicts = self._agent.status(), self._verdicts()
        body = pages.index_json(status, verdicts, self._access.path, time.time())
        return Response(body, headers=PRIVATE, media_type="application/json")

    def report(self, request: Request) -> Response:
        incident = request.path_params["incident"]
        self._require(request, incident)
        if (report := self._agent.reports().get(incident)) is None:
            raise RefusedError(Refusal.NO_INCIDENT)
        index_url = "../" if self._access.allows(request) else None
        page = pages.report_page(report, index_url, live=True)
        return Response(page, headers=PRIVATE, media_type="text/html")

    def lifetimes(self, request: Request) -> Response:
        from rootward.publish.pages.finding import lifetimes_page

        page = lifetimes_page(self._finding(request), "./")
        return Response(page, headers=PRIVATE, media_type="text/html")

    def lifetimes_json(self, request: Request) -> Response:
        body = self._finding(request).to_json()
        return Response(body, headers=PRIVATE, media_type="application/json")

    def _finding(self, request: Request) -> Finding:
        self._require(request)
        for finding in self._agent.findings():
            if finding.scope == request.query_params.get("scope"):
                return finding
        raise RefusedError(Refusal.NO_LIFETIMES)

    async def alerts(self, request: Request) -> Response:
        self._require(request)
        return await self._webhook.take(request)

    def _verdicts(self) -> list[Verdict]:
        verdicts = (report.verdict for report in self._agent.reports().values())
        return sorted(verdicts, key=lambda v: (v.state != "firing", -(v.alerted or 0)))

    def _require(self, request: Request, incident: str | None = None) -> None:
        """Goes by the request alone, so that a refusal never tells whether an incident exists."""
        access = self._access
        if access.allows(request) or (incident and access.has_key(request, incident)):
            return
        if not access.has_token:
            raise RefusedError(Refusal.NOT_LOCAL)
        if incident and "key" in request.query_params:
            raise RefusedError(Refusal.WRONG_KEY)
        if "authorization" in request.headers:
            raise RefusedError(Refusal.WRONG_PASSWORD)
        raise RefusedError(Refusal.NO_KEY if incident else Refusal.SIGNED_OUT)


def application(agent: Agent, access: Access) -> Starlette:
    routes = _Routes(agent, access)
    # A report carries megabytes of numbers, and a phone reloads it.
    compressed = [Middleware(GZipMiddleware, compresslevel=1)]
    return Starlette(
        routes=[
            Route("/healthz", routes.healthz),
            Route("/metrics", routes.metrics),
            Route("/", routes.page(routes.index)),
            Route("/index.json", routes.page(routes.index_json)),
            Route("/incidents/{incident:path}", routes.page(routes.report), middleware=compressed),
            Route("/lifetimes", routes.page(routes.lifetimes)),
            Route("/lifetimes.json", routes.page(routes.lifetimes_json)),
            Route("/alerts", routes.alerts, methods=["POST"]),
        ],
        exception_handlers={HTTPException: explain},
    )
