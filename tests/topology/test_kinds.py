import pytest

from rootward.model.series import Series, Signal
from rootward.topology.calls import ends_of
from rootward.topology.kinds import kinds_of, unit_of
from rootward.topology.topology import series_of


def classify(metric, kind=None):
    found = kinds_of([Series(f"a/{metric}", "a", metric, kind=kind)])
    return found.signal[0], found.harm[0]


@pytest.mark.parametrize(
    ("metric", "signal", "harm"),
    [
        ("http_request_duration_seconds:p99", Signal.LATENCY, 1),
        ("grpc_server_handling_seconds:mean", Signal.LATENCY, 1),
        ('http.server.request.duration{http_response_status_code="500"}', Signal.LATENCY, 1),
        ("ResponseTimeP95", Signal.LATENCY, 1),
        ("latency_to_memory-store", Signal.LATENCY, 1),
        ("http_request_duration_seconds_count", Signal.REQUESTS, 0),
        ('http_request_duration_seconds_count{status="5xx"}', Signal.ERRORS, 1),
        ('http_requests_total{code="200",path="/error"}', Signal.REQUESTS, 0),
        ('http_requests_total{code="404"}', Signal.REQUESTS, 0),
        ('http_requests_total{code="503"}', Signal.ERRORS, 1),
        ('grpc_server_handled_total{grpc_code="DeadlineExceeded"}', Signal.ERRORS, 1),
        ('calls_total{status_code="STATUS_CODE_ERROR"}', Signal.ERRORS, 1),
        ('calls_total{error="false"}', Signal.REQUESTS, 0),
        ("availability", Signal.ERRORS, -1),
        ("up", Signal.RESOURCE, -1),
        ("process_open_fds", Signal.WAITING, 1),
        ("process_virtual_memory_bytes", Signal.WAITING, 1),
        ("process_resident_memory_bytes", Signal.RESOURCE, 1),
        ("process_cpu_seconds_total", Signal.RESOURCE, 1),
        ('node_cpu_seconds_total{mode="idle"}', Signal.RESOURCE, -1),
        ("container_memory_working_set_bytes", Signal.RESOURCE, 1),
        ("container_memory_failures_total", Signal.RESOURCE, 1),
        ("node_memory_MemAvailable_bytes", Signal.RESOURCE, -1),
        ("kube_pod_container_status_restarts_total", Signal.RESOURCE, 1),
        ("disk_wait_seconds", Signal.RESOURCE, 1),
        ("queue_depth", Signal.WAITING, 1),
        ("db_pool_idle_connections", Signal.WAITING, -1),
        ("http_response_size_bytes:p99", Signal.VOLUME, 0),
        ("container_network_receive_bytes_total", Signal.VOLUME, 0),
        ("temperature", Signal.OTHER, 0),
        ("温度", Signal.OTHER, 0),
    ],
)
def test_names_follow_the_conventions(metric, signal, harm):
    assert classify(metric) == (signal, harm)


def test_a_configured_kind_overrides_the_name():
    assert classify("requests_total", "resource") == (Signal.RESOURCE, 0)
    assert classify("availability", "errors") == (Signal.ERRORS, -1)


@pytest.mark.parametrize(
    ("column", "callee"),
    [
        ('http_client_seconds{service="web",peer_service="cart"}', "cart"),
        ('request_seconds{service="web",client="cart"}', None),
        ('http_client_seconds{service="web",server="elsewhere"}', None),
        ('http_client_seconds{service="web",upstream="http://cart.shop.svc:80/a"}', "cart"),
        ("web/latency_to_cart", "cart"),
    ],
)
def test_a_series_may_name_its_callee(column, callee):
    assert ends_of(series_of(column), {"web", "cart"}) == (
        "web" if callee else None,
        callee or "web",
    )


@pytest.mark.parametrize(
    ("column", "unit"),
    [
        ('pg_stat_database_blk_read_time{job="db"}', "ms"),
        ('envoy_cluster_upstream_rq_time:p99{job="edge"}', "ms"),
        ('pg_stat_database_blks_read{job="db"}', None),
        ('wait_time{job="db",__unit__="s"}', "s"),
    ],
)
def test_a_unit_is_stated_or_in_the_catalogue(column, unit):
    assert unit_of(series_of(column)) == unit
