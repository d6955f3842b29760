"""One Grafana annotation for each incident."""

import hashlib
import html
import time

from msgspec import Struct

from rootward.config.notify import Grafana
from rootward.model.verdict import Verdict
from rootward.publish.sinks.endpoint import bearer, decoded
from rootward.publish.sinks.remote import RemoteSink, Settings
from rootward.publish.sinks.wording import TEST, Message, findings

TAG = "rootward"
_PATH = "/api/annotations"


class _Annotation(Struct):
    id: int


class GrafanaSink(RemoteSink):
    patience_seconds = 24 * 3600.0

    def __init__(self, settings: Settings, grafana: Grafana) -> None:
        super().__init__(settings, grafana.url, bearer(grafana.token))

    def send(self, verdict: Verdict) -> None:
        start = verdict.onset or verdict.alerted or time.time()
        # Grafana splits a tag at colons and limits its length, so the id itself will not do.
        tag = f"incident-{hashlib.sha256(verdict.id.encode()).hexdigest()[:16]}"
        self._annotate(tag, findings([verdict], self._link), start, verdict.resolved or start)

    def send_test(self) -> None:
        now = time.time()
        self._annotate("rootward-test", TEST, now, now)

    def _annotate(self, tag: str, message: Message, start: float, end: float) -> None:
        body = {
            "time": round(1000 * start),
            "timeEnd": round(1000 * end),
            "tags": [TAG, tag],
            "text": _as_html(message),
        }
        # Asking beats remembering: it also covers a lost reply, a restart and another replica.
        query = {"tags": tag, "type": "annotation", "limit": "1"}
        if found := decoded(self._endpoint.request("GET", _PATH, query=query), list[_Annotation]):
            self._endpoint.request("PATCH", f"{_PATH}/{found[0].id}", body)
        else:
            self._endpoint.request("POST", _PATH, body)


def _as_html(message: Message) -> str:
    """Grafana shows an annotation's text as HTML."""
    lines = [f"<b>{html.escape(message.title)}</b>", *map(html.escape, message.plain_lines())]
    if message.link:
        lines.append(f'<a href="{html.escape(message.link)}">Open the report</a>')
    return "<br>".join(lines)
