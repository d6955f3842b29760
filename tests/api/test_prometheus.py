import base64
import gzip
import json
import ssl
import subprocess
import threading
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
import trustme

from rootward.api.prometheus import queried_metrics, range_around
from rootward.cli import main
from rootward.ingest.prometheus import client
from rootward.ingest.prometheus.client import Credentials, PrometheusApi
from rootward.model.naming import Naming
from tests.support.processes import free_port, program
from tests.support.prometheus import Prometheus

pytestmark = pytest.mark.xdist_group("prometheus")

T, ROWS = 1767225600, 900
TIMES = T + 15 * np.arange(ROWS)
START = T + 840 * 15
SECRET = "hunter2-hunter2"


def stored():
    rng, broken = np.random.default_rng(0), TIMES >= START
    wait = rng.normal(0.01, 0.001, ROWS) + 0.2 * broken
    calls = rng.poisson(3000, ROWS)
    fast = rng.binomial(calls, np.where(broken, 0.5, 0.999))
    return {
        'disk_wait_seconds{service="db"}': wait,
        'latency_seconds{service="web"}': 0.1 + wait + rng.normal(0, 0.001, ROWS),
        **{
            f'cpu_seconds_total{{service="{service}"}}': rng.normal(5, 0.3, ROWS).cumsum()
            for service in ("web", "db", "cache")
        },
        **{
            f'request_seconds_bucket{{service="web",le="{bound}"}}': counts.cumsum()
            for bound, counts in {"0.1": fast, "0.5": calls, "+Inf": calls}.items()
        },
    }


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    lines = [
        f"{name} {value} {time}\n"
        for name, values in stored().items()
        for time, value in zip(TIMES, values, strict=True)
    ]
    (folder / "samples").write_text("".join(lines) + "# EOF\n")
    backfill = [program("promtool"), "tsdb", "create-blocks-from", "openmetrics"]
    subprocess.run([*backfill, "samples", "prometheus"], cwd=folder, check=True, timeout=120)
    with Prometheus(folder, {}, "--storage.tsdb.retention.time=100y") as running:
        yield running


@pytest.fixture
def analyze(capsys):
    def analyzing(url, *options, outcome="latency_seconds", query='{service!=""}'):
        fixed = ["--outcome", outcome, "--query", query, "--incident-start", str(START), "--json"]
        capsys.readouterr()
        code = main(["analyze", "--prometheus", url, *fixed, *map(str, options)])
        out, error = capsys.readouterr()
        assert SECRET not in out + error
        assert code == 0 or (code, out, error.count("\n")) == (2, "", 1)
        return out and json.loads(out), error

    return analyzing


@pytest.mark.process
@pytest.mark.parametrize(
    ("outcome", "query"),
    [
        ('latency_seconds{service="web"}', '{service!=""}'),
        ("web/latency_seconds", '{service!=""}'),
        ("latency_seconds", "disk_wait_seconds"),
        ("slow=latency_seconds * 1000", "wait_ms=disk_wait_seconds * 1000"),
        ("request_seconds:p90", "rate(request_seconds_bucket[30s]) or disk_wait_seconds"),
        ('request_seconds:p99{service="web"}', "disk_wait_seconds"),
        (
            'histogram_quantile(0.9, sum by(le) (rate(request_seconds_bucket{service="web"}[1m])))',
            "avg_over_time(disk_wait_seconds[30s])",
        ),
    ],
)
def test_the_cause_is_found(server, analyze, outcome, query):
    more = ["--query", "rate(cpu_seconds_total[1m])"]
    verdict, error = analyze(server.url, *more, outcome=outcome, query=query)
    assert (verdict["status"], verdict["onset"], error) == ("found", START, "")
    assert verdict["ranking"][0]["service"] == "db"
    assert verdict["outcome"]["after"] > 2 * verdict["outcome"]["before"]


@pytest.mark.process
def test_a_range_past_the_servers_limit_arrives_whole(server):
    span = range_around(None, T, TIMES[-1], 1, now=TIMES[-1])
    assert server.get("/api/v1/query_range", query="up", start=T, end=TIMES[-1], step=1).is_error
    queries = [
        "disk_wait_seconds",
        'cpu_seconds_total{service="db"}',
        "rate(cpu_seconds_total[1m])",
    ]
    with closing(PrometheusApi(server.url, Credentials())) as api:
        loaded, _ = queried_metrics(api, queries, queries[0], span, Naming(), lambda *_: None)
    window, truth = loaded.window, stored()
    assert window.times.tolist() == list(range(T, TIMES[-1] + 1))
    assert window.series[3].name == 'cpu_seconds_total:rate{service="db"}'
    wait, cpu = window.read(np.arange(2))[:, ::15]
    np.testing.assert_allclose(wait, truth['disk_wait_seconds{service="db"}'])
    np.testing.assert_allclose(cpu[1:], np.diff(truth['cpu_seconds_total{service="db"}']) / 15)


@pytest.mark.process
@pytest.mark.parametrize(
    ("given", "options", "expected"),
    [
        ({"query": "rate(x"}, [], "parse error"),
        ({"query": "absent_metric"}, [], "no query matched"),
        ({"outcome": "latncy_seconds"}, [], "did you mean 'latency_seconds"),
        ({"outcome": "rate(cpu_seconds_total[1m])"}, [], "gives 3"),
        ({}, ["--step", "10ms"], "longer --step"),
        ({}, ["--step", "0"], "at least 1ms"),
        ({}, ["--start", START + 9000], "before --end"),
        ({}, ["--end", START - 60], "outside the data"),
    ],
)
def test_a_refusal_names_the_cause(server, analyze, given, options, expected):
    assert expected in analyze(server.url, *options, **given)[1]


@pytest.mark.process
def test_an_empty_query_among_others_is_noted(server, analyze):
    verdict, error = analyze(server.url + "/graph", "--query", "absent_metric")
    assert verdict["status"] == "found"
    assert "'absent_metric' matched no series" in error


def success(**more):
    values = [[int(time), "1"] for time in TIMES]
    result = [{"metric": {"__name__": "latency_seconds"}, "values": values}]
    return json.dumps({"status": "success", "data": {"result": result}, **more}).encode()


@contextmanager
def mock(status=200, body=None, headers=(), tls=None, methods=("GET", "POST")):
    """Yields its URL, and the requests as they arrive."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            requests.append(self)
            self.send_response(status if self.command in methods else 405)
            for name, value in dict(headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(success() if body is None else body)

        def do_POST(self):
            self.do_GET()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()


def test_credentials_reach_the_server(analyze, monkeypatch, tmp_path):
    (tmp_path / "secret").write_text(SECRET + "\n")
    (tmp_path / "headers").write_text(f"X-Key: {SECRET}\n")
    basic = "Basic " + base64.b64encode(f"me:{SECRET}".encode()).decode()
    with mock() as (url, requests):
        for address, options, expected in [
            (url, ["--token-file", tmp_path / "secret"], f"Bearer {SECRET}"),
            (url, ["--user", "me", "--password-file", tmp_path / "secret"], basic),
            (url.replace("//", f"//me:{SECRET}@"), [], basic),
        ]:
            assert analyze(address, *options)[0]
            assert requests[-1].headers["Authorization"] == expected
        monkeypatch.setenv("ROOTWARD_PROMETHEUS_TOKEN", "abc")
        analyze(url, "--header", "X-Scope-OrgID: shop", "--header", f"@{tmp_path / 'headers'}")
    sent = [requests[-1].headers[name] for name in ("Authorization", "X-Scope-OrgID", "X-Key")]
    assert sent == ["Bearer abc", "shop", SECRET]


@pytest.mark.parametrize(
    ("status", "body", "expected"),
    [
        (401, f"bad password {SECRET}", "401 Unauthorized (bad password <secret>); give a token"),
        (
            502,
            "<html><h1>Upstream\n\x1b[2J down</h1></html>",
            "502 Bad Gateway (Upstream [2J down)",
        ),
        (503, '{"status":"error","error":"query timed out"}', "query timed out"),
        (200, "<html>Sign in</html>", "is this Prometheus's address?"),
        (200, success().decode().replace('"1"', '"one"'), "not numbers"),
    ],
    ids=range(5),
)
def test_errors_take_one_line(analyze, status, body, expected):
    with mock(status, body.encode()) as (url, _):
        assert expected in analyze(url.replace("//", f"//me:{SECRET}@"))[1]


def test_secrets_stay_out_of_refusals(analyze):
    closed = f"127.0.0.1:{free_port()}"
    assert f"cannot query http://{closed}" in analyze(f"http://me:{SECRET}@{closed}/?k={SECRET}")[1]
    assert "percent-encoded" in analyze(f"http://127.0.0.1:{SECRET}/x@{closed}")[1]
    assert "'Name: value'" in analyze(closed, "--header", SECRET)[1]
    assert "one line" in analyze(closed, "--header", f"X-Key: a\nb{SECRET}")[1]
    assert "--token-file" in analyze(closed, "--token-file", SECRET)[1]
    assert "name alone" in analyze(closed, "--user", f"me:{SECRET}")[1]


def test_a_redirect_is_reported_and_not_followed(analyze):
    with (
        mock() as (elsewhere, reached),
        mock(307, headers={"Location": f"{elsewhere}/login?next={SECRET}"}) as (url, _),
    ):
        assert f"redirects to {elsewhere}/login" in analyze(url, "--header", "X-Key: abcd")[1]
    assert not reached


def test_warnings_are_shown_once_through_a_proxy_for_get(analyze):
    with mock(body=success(warnings=["a store is down"]), methods=["GET"]) as (url, requests):
        verdict, error = analyze(f"{url}/prefix/?tenant=shop")
    assert verdict
    assert error.count("a store is down") == 1
    assert requests[-1].path.startswith("/prefix/api/v1/query_range?tenant=shop&query=")


def test_a_reply_is_bounded_after_decompression(analyze, monkeypatch):
    monkeypatch.setattr(client, "MOST_REPLY_BYTES", 2**20)
    with mock(body=gzip.compress(b" " * 2**21), headers={"Content-Encoding": "gzip"}) as (url, _):
        assert "larger than the 1 MiB" in analyze(url)[1]


def test_a_private_authority(analyze, tmp_path):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with mock(tls=context) as (url, _):
        assert "--ca-file" in analyze(url)[1]
        assert analyze(url, "--ca-file", tmp_path / "ca.pem")[0]
