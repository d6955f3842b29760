"""The index and the refusals of a real agent, in Chromium."""

import re
import time
from contextlib import contextmanager, suppress

import pytest
from playwright.sync_api import Error, expect

from tests.support.agent import Agent, rootward
from tests.support.broker import Cluster, start_broker, topics
from tests.support.browser import PHONE, chromium
from tests.support.gateway import gateway
from tests.support.processes import eventually, free_port
from tests.support.streams import LATENCY_SLO, T, record, slow_database

pytestmark = [pytest.mark.process, pytest.mark.xdist_group("index")]

# With so long a step, data stays fresh for eight minutes, however slow the machine is.
STEP, DAY = 120, 86400
SETTINGS = {"slos": [LATENCY_SLO], "lateness": "2s", "step": STEP}
SCOPED = {**SETTINGS, "scope_label": "ns"}
TOKEN = "a-token-of-some-length"
SIGNED_IN = {"username": "rootward", "password": TOKEN}
PATIENCE_MS = 90_000
# One call, since the page may refresh between two.
READ = """() => document.readyState == 'complete' && ({
    title: document.title,
    heading: document.querySelector('h1').innerText,
    text: document.querySelector('main').innerText.replace(/\\s+/g, ' '),
    width: document.documentElement.scrollWidth,
})"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(scope="module")
def shared_broker(tmp_path_factory):
    with start_broker(tmp_path_factory.mktemp("broker")) as process:
        yield process


@pytest.fixture(scope="module")
def cluster(shared_broker):
    return Cluster(f"127.0.0.1:{shared_broker.port}")


@contextmanager
def opened(browser, url, credentials=SIGNED_IN):
    size = {"width": PHONE, "height": 740}
    with browser.new_context(viewport=size, http_credentials=credentials) as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        if credentials is None:
            cancel_sign_in(page)
        yield page, page.goto(url)


def cancel_sign_in(page):
    """As a reader does with the browser's dialog, which a headless one can't show."""
    session = page.context.new_cdp_session(page)

    def answer(command, **more):
        return lambda event: session.send(command, {"requestId": event["requestId"], **more})

    cancel = {"response": "CancelAuth"}
    session.on("Fetch.requestPaused", answer("Fetch.continueRequest"))
    session.on("Fetch.authRequired", answer("Fetch.continueWithAuth", authChallengeResponse=cancel))
    session.send("Fetch.enable", {"handleAuthRequests": True})


def read(page):
    """The heading and the text. The title must agree, and the page must fit a phone."""

    def between_refreshes():
        with suppress(Error):
            return page.evaluate(READ)

    seen = eventually(between_refreshes)
    assert seen["title"] == f"{seen['heading']} · Rootward"
    assert seen["width"] <= PHONE
    return seen["heading"], seen["text"]


def index_once(browser, agent, is_ready):
    eventually(lambda: is_ready(agent.get("/index.json").json()))
    with opened(browser, f"{agent.url}/") as (page, _):
        return read(page)


def caused_by(cause):
    return lambda index: [problem["cause"] for problem in index["problems"]] == [cause]


def start_of(rows, ago=0, step=STEP):
    return (time.time() - ago - T) // step * step - (rows - 1) * step


def recent(rows=30, ago=0, step=STEP, faulty=(), **labels):
    return list(slow_database(rows, faulty, step, start=start_of(rows, ago, step), **labels))


def has_rows(count):
    return lambda index: index["history"]["held"] >= count * STEP


@pytest.mark.parametrize("group", [{}, {"group": "rca"}], ids=["alone", "in a group"])
def test_a_dead_broker_is_named_by_its_address(browser, tmp_path, group):
    address = f"127.0.0.1:{free_port()}"
    options = {"bootstrap.timeout.ms": 500}
    with Agent(tmp_path, SCOPED, brokers=[address], options=options, **group) as agent:
        heading, text = index_once(browser, agent, caused_by("unreachable"))
    assert heading == f"Can't reach Kafka at {address}"
    assert f"Kafka {address}, not connected" in text


def test_a_refused_login_shows_no_password(browser, shared_broker, tmp_path):
    with gateway(tmp_path, shared_broker.port, "agent", "right-horse") as (port, authority):
        kafka = {
            "brokers": [f"127.0.0.1:{port}"],
            "tls": {"ca_file": str(authority)},
            "sasl": {"username": "agent", "password": "wrong-horse"},
        }
        with Agent(tmp_path, SETTINGS, **kafka) as agent:
            _, text = index_once(browser, agent, caused_by("unreachable"))
            assert "The last error was" in text
            assert "horse" not in text + agent.get("/index.json").text + agent.output


@pytest.mark.parametrize(
    ("group", "cause", "expected"),
    [({}, "topic", "Can't read the topic {}"), ({"group": "a"}, "group", "Can't join the group a")],
    ids=["alone", "in a group"],
)
def test_a_wrong_topic_is_named_with_its_near_miss(
    browser, cluster, tmp_path, group, cause, expected
):
    metrics, _, kafka = topics(cluster)
    wrong = metrics[:-1]
    with Agent(tmp_path, SCOPED, **kafka | group | {"topics": [wrong]}) as agent:
        heading, text = index_once(browser, agent, caused_by(cause))
    assert heading == expected.format(wrong)
    assert re.search(f"Kafka at {cluster.address} answers, but.* did you mean '{metrics}'", text)


def test_a_wrong_format_is_named_with_the_likely_one(browser, cluster, tmp_path):
    metrics, _, kafka = topics(cluster)
    cluster.produce(metrics, recent(ns="shop"))
    with Agent(tmp_path, SCOPED, **kafka, format="otlp-json") as agent:
        heading, text = index_once(browser, agent, caused_by("format"))
    assert heading == f"Wrong format for the topic {metrics}"
    assert "It is read as otlp-json but looks like prometheus-json" in text


@pytest.mark.parametrize("settings", [SETTINGS, SCOPED], ids=["one scope", "scope_label"])
def test_a_mistyped_selector_is_named_as_check_names_it(browser, cluster, tmp_path, settings):
    metrics, _, kafka = topics(cluster)
    cluster.produce(metrics, recent(ns="shop"), partitions=1)
    slos = [
        {**LATENCY_SLO, "series": 'request_second{service="web"}'},
        {**LATENCY_SLO, "name": "label", "series": 'request_seconds{service="webb"}'},
    ]
    with Agent(tmp_path, {**settings, "slos": slos}, **kafka) as agent:
        heading, text = index_once(browser, agent, lambda index: len(index["unmatched"]) == 2)
    assert heading == "The SLO latency matches no series"
    checked = rootward("check", "--connect", "--config", agent.config).stdout
    for hint in ("did you mean 'request_seconds'", "has service 'webb'; did you mean 'web'?"):
        assert hint in text
        assert hint in checked


def test_an_open_index_goes_from_an_empty_topic_to_all_that_it_has_found(
    browser, cluster, tmp_path
):
    metrics, _, kafka = topics(cluster)
    call = {"source_workload": "web", "destination_workload": "db", "reporter": "source"}
    first = record("istio_requests_total", start_of(30), 1, node="node-1", **call)
    with Agent(tmp_path, SETTINGS, **kafka) as agent:
        eventually(lambda: caused_by("no_input")(agent.get("/index.json").json()))
        with opened(browser, f"{agent.url}/") as (page, _):
            heading, before = read(page)
            assert heading == "No data is arriving"
            assert f"no sample has come from the topic {metrics} since the agent started" in before
            assert "History 0 s held, too little to rank causes That needs 16 min." in before

            cluster.produce(metrics, [first, b"{cut", *recent()], partitions=1)
            found = re.compile(r"1 h\s+held.*Found in 8 series.*node-1.*web → db", re.DOTALL)
            expect(page.locator("main")).to_contain_text(found, timeout=PATIENCE_MS)
            heading, text = read(page)
    assert heading == "No open incidents"
    made = [re.search("Made at (.*?) UTC. Refreshes every", one)[1] for one in (before, text)]
    assert made[0] < made[1]
    for part in (
        r"OK latency 1\d\d ms now fires above 300 ms",
        f"Kafka {cluster.address}, connected",
        f"{metrics} as prometheus-json 3 partitions, 212 records read, 0 to read, 211 samples",
        r"Last data [\d :-]+ UTC, [\d.]+ (s|min) ago",
        r"held, enough to rank causes That needs 16 min\. A full baseline is 8 h",
        "Left out 1 malformed: not valid in the topic's format",
        r"Workloads \(4\) cache db search web Nodes \(1\) node-1 Calls \(1\) web → db",
    ):
        assert re.search(part, text), text


def test_old_data_is_not_now_and_a_learning_slo_says_so(browser, cluster, tmp_path):
    metrics, _, kafka = topics(cluster)
    cluster.produce(metrics, recent(rows=12, ago=3 * DAY), partitions=1)
    slos = [LATENCY_SLO, {"name": "adaptive", "series": LATENCY_SLO["series"]}]
    with Agent(tmp_path, {**SETTINGS, "slos": slos}, **kafka) as agent:
        heading, text = index_once(browser, agent, has_rows(10))
    assert heading == "The newest data is 3 d old"
    assert re.search(r"Was OK latency 1\d\d ms at [\d :-]+ UTC, 3 d ago", text)
    assert "1 of 2 SLOs is still learning" in text
    assert re.search("Learning adaptive .* still learning what is usual", text)
    assert not re.search(r"\bnow\b", text)


def test_a_standby_does_not_pass_for_a_healthy_agent(browser, cluster, tmp_path):
    metrics, _, kafka = topics(cluster)
    kafka |= {"group": metrics}
    for name in "ab":
        (tmp_path / name).mkdir()

    def has_joined(agent):
        """With some of the three partitions, so that no further rebalance follows."""
        return agent.output.rpartition("has assigned ")[2].startswith(("1 ", "2 "))

    def standing_by(*agents):
        return [one for one in agents if caused_by("standby")(one.get("/index.json").json())]

    with Agent(tmp_path / "a", SCOPED, **kafka) as a, Agent(tmp_path / "b", SCOPED, **kafka) as b:
        eventually(lambda: has_joined(a) and has_joined(b))
        standby = eventually(lambda: standing_by(a, b))[0]
        heading, text = index_once(browser, standby, caused_by("standby"))
    assert heading == "Standing by"
    assert f"Another replica of the group {metrics} reads the metrics" in text


def test_a_routed_replica_with_no_router_says_to_start_one(browser, cluster, tmp_path):
    routed, kafka = cluster.topic(1), topics(cluster)[2]
    with Agent(tmp_path, SCOPED, **kafka, group=routed, routed_topic=routed) as agent:
        heading, text = index_once(browser, agent, caused_by("no_input"))
    assert heading == "No data is arriving"
    assert re.search(f"from the topic {routed} .* `rootward route` is running", text)
    assert "This replica has 1 routed partition" in text


@pytest.fixture(scope="module")
def guarded(cluster, tmp_path_factory):
    """An agent with a token and an open incident whose data has stopped, and its index."""
    metrics, _, kafka = topics(cluster)
    cluster.produce(metrics, slow_database(step=1), partitions=1)
    settings = {**SETTINGS, "step": 1, "http": {"token": TOKEN}}
    with Agent(tmp_path_factory.mktemp("guarded"), settings, **kafka) as agent:

        def stopped():
            index = agent.get("/index.json", auth=("rootward", TOKEN)).json()
            is_all_read = index["data_time"] == T + 199
            return is_all_read and index["incidents"] and caused_by("no_input")(index) and index

        yield agent, eventually(stopped)
        assert TOKEN not in agent.output
        assert "key=" not in agent.output


def test_after_signing_in_a_firing_slo_says_when_its_data_stopped(browser, guarded):
    agent, index = guarded
    with opened(browser, f"{agent.url}/") as (page, reply):
        heading, text = read(page)
        assert (reply.status, heading) == (200, "1 open incident. No data is arriving")
        assert re.search("Firing latency .* Its data stopped at 2026-01-01 00:03:19 UTC", text)
        assert TOKEN not in agent.get("/", auth=("rootward", TOKEN)).text
        page.locator(".incidents a").first.click()
        page.wait_for_url(f"{agent.url}/{index['incidents'][0]['report']}")


@pytest.mark.parametrize(
    ("path", "password", "status", "expected"),
    [
        ("", None, 401, "Sign in"),
        ("", "a-mistyped-password", 401, "Wrong user name or password"),
        ("{bare}", None, 401, "This link has no key"),
        ("{link}0", None, 403, "This link's key is wrong"),
        ("incidents/latency-1", TOKEN, 404, "No such incident"),
        ("incident/latency-1", None, 404, "No such page"),
    ],
)
def test_a_refusal_says_which_it_is(browser, guarded, path, password, status, expected):
    agent, index = guarded
    link = index["incidents"][0]["report"]
    bare, _, key = link.partition("?key=")
    url = f"{agent.url}/{path.format(link=link, bare=bare)}"
    with opened(browser, url, password and {**SIGNED_IN, "password": password}) as (page, reply):
        assert (reply.status, read(page)[0]) == (status, expected)
        assert not [secret for secret in (TOKEN, key, password or key) if secret in page.content()]
        way_on = page.get_by_role("link").evaluate("link => link.href")
    assert way_on == f"{agent.url}/{bare if 'link' in expected else ''}"


def test_a_bad_link_leads_to_its_report_by_signing_in(browser, guarded):
    agent, index = guarded
    url = f"{agent.url}/{index['incidents'][0]['report'][:-1]}"
    with opened(browser, url) as (page, reply):
        assert reply.status == 403
        with page.expect_response(lambda later: later.status == 200) as report:
            page.get_by_role("link", name="Sign in").click()
        assert report.value.url == url.partition("?")[0]
