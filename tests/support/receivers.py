"""Stand-ins for Slack, Teams, Grafana and a webhook, which refuse what the real ones would."""

import json
import re
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: object
    raw: bytes
    time: float

    @property
    def body(self):
        return json.loads(self.raw)


@dataclass
class Reply:
    status: int = 200
    body: object = "ok"
    headers: dict = field(default_factory=dict)


HANG = "hang"
DRIP = "drip"
"""Sends its headers a byte at a time, for ever."""
LOSE_REPLY = "lose reply"
"""Acts on the request, then closes the connection."""
NORMAL = "normal"


class Receiver:
    """Takes any JSON. The next requests meet `faults`: each a `Reply` or one of the above."""

    def __init__(self):
        self.requests, self.accepted, self.violations = [], [], []
        self.faults = deque()
        self._closed = threading.Event()
        methods = dict.fromkeys(("do_GET", "do_POST", "do_PATCH"), lambda h: self._handle(h))
        handler = type("Handler", (BaseHTTPRequestHandler,), methods | {"log_message": _nothing})
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def answer(self, request):
        self.accepted.append(request.body)
        return Reply()

    def _handle(self, http):
        raw, url = http.rfile.read(int(http.headers.get("Content-Length", 0))), urlsplit(http.path)
        query = parse_qs(url.query)
        request = Request(http.command, url.path, query, http.headers, raw, time.monotonic())
        self.requests.append(request)
        fault = self.faults.popleft() if self.faults else NORMAL
        with suppress(ConnectionError):
            if fault == HANG:
                self._closed.wait()
            elif fault == DRIP:
                http.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
                while not self._closed.wait(0.02):
                    http.wfile.write(b"x")
            elif fault == LOSE_REPLY:
                self._checked(request)
            else:
                _write(http, self._checked(request) if fault == NORMAL else fault)

    def _checked(self, request):
        try:
            if request.raw:
                assert request.headers["Content-Type"].startswith("application/json")
            return self.answer(request)
        except (AssertionError, KeyError, ValueError) as violation:
            self.violations.append(violation)
            return Reply(400, "invalid_payload")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._closed.set()
        self._server.shutdown()
        self._server.server_close()
        assert not self.violations, self.violations


def _nothing(*_):
    pass


def _write(http, reply):
    body = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
    http.send_response(reply.status)
    for name, value in {"Content-Length": len(body), **reply.headers}.items():
        http.send_header(name, value)
    http.end_headers()
    http.wfile.write(body)


class SlackReceiver(Receiver):
    """An incoming webhook at any path, and the Web API under `/api`."""

    TOKEN = "xoxb-test-token"

    def __init__(self):
        super().__init__()
        self.messages = {}
        """What the bot's messages say now, by timestamp."""

    def answer(self, request):
        body = request.body
        _check_slack(body)
        if not request.path.startswith("/api/"):
            return super().answer(request)
        if request.headers["Authorization"] != f"Bearer {self.TOKEN}":
            return Reply(body={"ok": False, "error": "invalid_auth"})
        if request.path == "/api/chat.update":
            assert body["channel"] == "C123", "an edit needs the channel's id, not its name"
            if (ts := body["ts"]) not in self.messages:
                return Reply(body={"ok": False, "error": "message_not_found"})
        else:
            assert request.path == "/api/chat.postMessage"
            assert body["channel"]
            assert "thread_ts" not in body or body["thread_ts"] in self.messages
            ts = f"1767225600.{len(self.accepted):05}0"
            self.accepted.append(body)
        self.messages[ts] = body
        return Reply(body={"ok": True, "channel": "C123", "ts": ts})


def slack_text(body):
    return "\n".join(block["text"]["text"] for block in body["blocks"])


def _check_slack(body):
    assert 0 < len(body["text"]) <= 4000
    assert len(body["blocks"]) <= 50
    _check_escaped(body["text"])
    for block in body["blocks"]:
        text = block["text"]["text"]
        assert 0 < len(text) <= {"header": 150, "section": 3000}[block["type"]]
        if block["text"]["type"] == "mrkdwn":
            assert block["type"] != "header"
            assert block["text"]["verbatim"], "names would be linked"
            assert all(line.count("`") % 2 == 0 for line in text.splitlines())
            assert "*x*" not in re.sub("`[^`]*`", "", text), "a name has left its code span"
            text = re.sub(r"<https?://[^<>|]+\|Open the report>", "", text)
        _check_escaped(text)


def _check_escaped(text):
    assert not re.search("[<>]|&(?!amp;|lt;|gt;)", text), text


class TeamsReceiver(Receiver):
    def answer(self, request):
        assert len(request.raw) <= 28_000
        assert request.body["type"] == "message"
        (attachment,) = request.body["attachments"]
        assert attachment["contentType"] == "application/vnd.microsoft.card.adaptive"
        card = attachment["content"]
        assert (card["type"], card["version"]) == ("AdaptiveCard", "1.2")
        assert {block["type"] for block in card["body"]} == {"RichTextBlock"}, "reads Markdown"
        assert not re.search(r"\{\{|<at>", teams_text(card))
        self.accepted.append(card)
        return Reply(202, "")


def teams_text(card):
    return "\n".join("".join(run["text"] for run in block["inlines"]) for block in card["body"])


class GrafanaReceiver(Receiver):
    """`accepted` holds the annotations as they are now."""

    TOKEN = "glsa_test_token"

    def answer(self, request):
        if request.headers["Authorization"] != f"Bearer {self.TOKEN}":
            return Reply(401, {"message": "Unauthorized"})
        assert request.path.startswith("/api/annotations")
        if request.method == "GET":
            wanted = set(request.query["tags"])
            return Reply(body=[found for found in self.accepted if wanted <= set(found["tags"])])
        body = request.body
        assert body["text"]
        assert type(body["time"]) is type(body["timeEnd"]) is int
        assert all(len(tag) <= 100 for tag in body["tags"])
        if request.method == "PATCH":
            self.accepted[int(request.path.rpartition("/")[2]) - 1] |= body
            return Reply(body={"message": "Annotation patched"})
        self.accepted.append(body | {"id": len(self.accepted) + 1})
        return Reply(body={"message": "Annotation added", "id": len(self.accepted)})
