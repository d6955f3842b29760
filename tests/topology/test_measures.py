import pytest

from rootward.model.series import Signal
from rootward.topology.measures import FAILURES_A_SECOND, measure_of
from rootward.topology.topology import series_of
from tests.support.incidents import typed


def delay(name):
    return measure_of(series_of(name), Signal.LATENCY)


def failures(name):
    return measure_of(typed(series_of(name)), Signal.ERRORS)


@pytest.mark.parametrize(
    ("name", "seconds"),
    [
        ("db/latency_seconds", 1),
        ("db/latency_ms", 1e-3),
        ("db/responseTimeMs", 1e-3),
        ("db/query_usec", 1e-6),
        ("db/latency_microseconds", 1e-6),
        ("db/latency_ns", 1e-9),
        ('istio_request_duration_milliseconds{destination_workload="db"}', 1e-3),
        ('request_duration{service="db",__unit__="ms"}', 1e-3),
    ],
)
def test_a_stated_unit_of_time_is_converted_to_seconds(name, seconds):
    assert delay(name)[:2] == ("seconds", seconds)


def test_without_a_unit_only_series_named_alike_are_comparable():
    assert delay("db/latency") == delay("api/latency_mean")
    assert delay("db/latency").unit not in (delay("db/duration").unit, "seconds")


def test_quantiles_are_compared_with_each_other_and_not_with_means():
    assert delay("db/latency_p99_ms").unit == delay("api/latency_p90_seconds").unit
    assert delay("db/latency_p99_ms").unit != delay("db/latency_ms").unit


def test_counts_of_failures_share_a_unit_and_add_up_within_one_metric():
    first, second = (failures(f'requests_total{{service="db",code="{c}"}}') for c in (500, 503))
    other = failures('errors_total{service="db"}')
    assert {first.unit, other.unit} == {FAILURES_A_SECOND}
    assert first.adds_up_with == second.adds_up_with != other.adds_up_with


def test_a_ratio_of_failures_is_no_count():
    ratio = failures("db/error_ratio")
    assert (ratio.unit == FAILURES_A_SECOND, ratio.adds_up_with) == (False, None)
