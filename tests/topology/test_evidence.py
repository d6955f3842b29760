import pytest

from rootward.model.naming import Naming, labels_of
from rootward.model.series import Series
from rootward.topology.evidence import not_evidence
from rootward.topology.failures import status_of
from rootward.topology.topology import read_together

OUTCOME = Series("slo:errors", "web", "error_ratio", kind="errors")
RAW = 'http_requests_total{service="cart"}'


@pytest.mark.parametrize(
    ("column", "reason"),
    [
        ('slo:sli_error:ratio_rate5m{sloth_service="web"}', "an SLO's recording rule"),
        ('http_requests:burnrate5m{job="db",slo="errors"}', "an SLO's recording rule"),
        ('ALERTS{alertname="Slow",service="db"}', "an alert"),
        ('service:http_requests:rate5m{service="cart"}', "series that are read"),
        ('service:failures:ratio1h{service="web"}', "of the outcome"),
        ('shop:availability:ratio{team="a"}', "about no service"),
        ('http_requests_created{service="cart"}', "a clock"),
        ('process_start_time_seconds{service="cart"}', "a clock"),
        ('kafka_consumergroup_current_offset{consumergroup="cart"}', "an offset"),
        ('kube_configmap_metadata_resource_version{configmap="root-ca"}', "no known workload"),
        ('scrape_duration_seconds{job="redis-exporter"}', "about the monitoring"),
        ('redis_latency_percentiles_usec{cmd="config|get",job="redis"}', "about the monitoring"),
        ('redis_latency_percentiles_usec{cmd="get",job="redis"}', None),
        ('scrape_duration_seconds{job="cart"}', None),
        ('service:http_requests:rate5m{service="db"}', None),
        ('service:failures:ratio1h{service="db"}', None),
        ('service:cpu:rate5m{service="web"}', None),
        ('vllm:request_failures{service="web"}', None),
        ('orders_created{service="cart"}', None),
    ],
)
def test_copies_and_clocks_are_never_evidence(column, reason):
    series = read_together(map(labels_of, [column, RAW]), Naming())
    found = not_evidence(series, [OUTCOME])
    assert found.keys() == ({0} if reason else set())
    assert found.get(0, "").endswith(reason or "")
    assert not not_evidence(series, series[:1])


@pytest.mark.parametrize(
    ("column", "failed"),
    [
        ('calls{rpc_grpc_status_code="14"}', True),
        ('calls{rpc_grpc_status_code="5"}', False),
        ('calls{grpc_response_status="4",response_code="200"}', True),
        ('calls{grpc_code="Unavailable"}', True),
        ('calls{grpc_code="NotFound"}', False),
        ('calls{grpc_code="Canceled"}', False),
        ('grpc_handled_total{code="5"}', False),
        ('grpc_handled_total{code="13"}', True),
        ('calls{envoy_response_code_class="5"}', True),
        ('calls{response_code="0"}', True),
        ('calls{exit_code="0"}', False),
        ('calls{classification="failure",status_code="200"}', True),
        ('calls{classification="success",status_code="200"}', False),
        ('calls{reason="OOMKilled"}', True),
        ('calls{reason="CrashLoopBackOff"}', True),
        ('calls{reason="Completed"}', False),
        ('calls{outcome="CLIENT_ERROR",status="404",error="NoResourceFoundException"}', False),
        ('calls{outcome="CLIENT_ERROR"}', False),
        ('calls{error_type="404"}', False),
        ('calls{outcome="CLIENT_ERROR",status="429"}', True),
        ('calls{outcome="SERVER_ERROR"}', True),
        ('calls{rcode="SERVFAIL"}', True),
        ('calls{rcode="NXDOMAIN"}', False),
    ],
)
def test_a_failure_is_the_servers_and_not_the_clients(column, failed):
    labels = labels_of(column)
    assert bool(status_of(labels.pop("__name__"), labels)) == failed
