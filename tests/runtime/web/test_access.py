from contextlib import contextmanager

import httpx
import pytest

from rootward.config.values import Address
from rootward.model.status import AgentStatus
from rootward.runtime.web.access import Access
from rootward.runtime.web.app import application
from rootward.runtime.web.server import listen, serving
from rootward.runtime.web.webhook import MOST_BODY_BYTES
from tests.support.alerts import webhook
from tests.support.streams import LATENCY_SLO, T, config, replayed, slow_database

pytestmark = pytest.mark.xdist_group("access")

TOKEN = "a-token-of-some-length"
ALERT = webhook({"alertname": "latency"}, T)
PRIVATE = ["/", "/index.json", "/incidents/any"]


class Finished:
    def __init__(self):
        slos = [LATENCY_SLO, {**LATENCY_SLO, "name": "a/b <i>?#"}]
        self.run, self.notices = replayed(slow_database(), slos=slos)[0], []

    def status(self):
        return AgentStatus(self.run.engine.status(), ())

    def reports(self):
        return self.run.analyst.reports

    def findings(self):
        return []

    def receive(self, notices):
        self.notices += notices
        return True


@pytest.fixture(scope="module")
def agent():
    return Finished()


@contextmanager
def served(agent, bound="127.0.0.1", **http):
    """Always listens on loopback; `bound` is what the agent believes it listens on."""
    listener = listen(Address("127.0.0.1:0"))
    port = listener.getsockname()[1]
    access = Access(config(http=http).http, (bound, port))
    with (
        serving(application(agent, access), listener),
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=30) as client,
    ):
        yield client, access


def test_on_loopback_everything_is_open_but_not_to_a_rebound_domain(agent):
    with served(agent) as (client, access):
        for report in agent.reports().values():
            page = client.get(access.link(report.verdict))
            assert (page.status_code, "<i>" in page.text) == (200, False)
            assert "default-src 'none'" in page.headers["content-security-policy"]
        assert client.get("/").status_code == client.get("/index.json").status_code == 200
        assert client.get("/incidents/none").status_code == 404
        assert client.get("/", headers={"host": "evil.example"}).status_code == 403


@pytest.mark.parametrize(("http", "refusal"), [({}, 403), ({"token": TOKEN}, 401)])
def test_off_loopback_only_metrics_and_health_are_open(agent, http, refusal):
    with served(agent, "0.0.0.0", **http) as (client, access):
        assert client.get("/metrics").status_code == client.get("/healthz").status_code == 200
        wrong = {"authorization": "Bearer wrong"}
        assert {client.get(path, headers=wrong).status_code for path in PRIVATE} == {refusal}
        assert client.post("/alerts", json=ALERT).status_code == refusal
        assert access.link(next(iter(agent.reports().values())).verdict) is None


def test_the_token_opens_everything_and_a_link_only_its_own_report(agent):
    http = {"token": TOKEN, "public_url": "https://ops.example/rootward/"}
    with served(agent, "0.0.0.0", **http) as (client, access):
        assert client.get("/", auth=("rootward", TOKEN)).status_code == 200
        bearer = {"authorization": f"Bearer {TOKEN}"}
        assert client.post("/alerts", json=ALERT, headers=bearer).status_code == 200

        own, other = (access.link(report.verdict) for report in agent.reports().values())
        own, other = (link.removeprefix("https://ops.example/rootward") for link in (own, other))
        key = own.partition("?")[2]
        page = client.get(own)
        assert (page.status_code, TOKEN in own + page.text) == (200, False)
        for path, refusal in {"/": 401, "/index.json": 401, other.partition("?")[0]: 403}.items():
            assert client.get(f"{path}?{key}").status_code == refusal


@pytest.mark.parametrize(
    ("query", "auth"), [("", None), ("?key=", None), ("?key=0123", None), ("", ("rootward", "no"))]
)
def test_a_refusal_does_not_tell_whether_the_incident_exists(agent, query, auth):
    known = next(iter(agent.reports()))
    with served(agent, token=TOKEN) as (client, _):
        held, absent = (client.get(f"/incidents/{at}{query}", auth=auth) for at in (known, "x-1"))
    assert held.status_code == absent.status_code != 200
    assert held.text.replace(known, "x-1") == absent.text


@pytest.mark.parametrize(
    ("method", "path", "status", "kind"),
    [
        ("GET", "/", 401, "html"),
        ("GET", "/lifetimes", 401, "html"),
        ("GET", "/nothing", 404, "html"),
        ("GET", "/index.json", 401, "plain"),
        ("GET", "/lifetimes.json", 401, "plain"),
        ("GET", "/nothing.json", 404, "plain"),
        ("POST", "/alerts", 401, "plain"),
        ("GET", "/alerts", 405, "plain"),
        ("POST", "/metrics", 405, "plain"),
    ],
)
def test_people_are_refused_with_a_page_and_programs_with_a_line(agent, method, path, status, kind):
    with served(agent, token=TOKEN) as (client, _):
        reply = client.request(method, path)
    headers = reply.headers
    assert (reply.status_code, headers["content-type"]) == (status, f"text/{kind}; charset=utf-8")
    assert ("www-authenticate" in headers, "allow" in headers) == (status == 401, status == 405)
    assert headers["cache-control"] == "no-store"
    assert "default-src 'none'" in headers["content-security-policy"]


@pytest.mark.parametrize(
    ("body", "content_type", "status"),
    [
        (b"{", "application/json", 400),
        (b'{"alerts":[{"status":"firing"}]}', "application/json", 400),
        (b'{"x":' + b"[" * 100_000, "application/json", 400),
        (b" " * (MOST_BODY_BYTES + 1), "application/json", 413),
        (b'{"alerts":[]}', "text/plain", 415),
    ],
    ids=range(5),
)
def test_a_bad_webhook_is_refused(agent, body, content_type, status):
    with served(agent) as (client, _):
        reply = client.post("/alerts", content=body, headers={"content-type": content_type})
        assert reply.status_code == status
