import pytest

from rootward.model.units import change, quantity
from rootward.model.verdict import Evidence


@pytest.mark.parametrize(
    ("value", "metric", "per_second", "expected"),
    [
        (0.14, "disk_wait_seconds", False, "140 ms"),
        (1500, "latency_mean_ms", False, "1.5 s"),
        (3 * 2**30, "memory_bytes", False, "3 GiB"),
        (0.025, "error_ratio", False, "2.5%"),
        (1.5, "process_cpu_seconds_total", True, "1.5 cores"),
        (1234.5, 'request_seconds_count{path="/bytes"}', True, "1,234/s"),
        (0, "queue_depth", False, "0"),
        (0.9999, "success_ratio", False, "99.99%"),
        (99.999, "availability", False, "99.999"),
        (0.99999999, "success_ratio", False, "100%"),
        (0.9, "node_pressure_cpu_waiting_seconds_total", True, "900 ms/s"),
        (90, "read_seconds_total", True, "90 s/s"),
        (None, "up", False, "no data"),
    ],
)
def test_values_take_the_unit_in_their_name(value, metric, per_second, expected):
    of = Evidence(series=metric, name=metric, before=0, after=0, per_second=per_second)
    assert quantity(value, of) == expected


def test_a_small_change_gets_the_digits_to_show_it():
    evidence = Evidence(series="availability", name="a", before=99.999, after=99.97)
    assert change(evidence) == ("99.999", "99.97")
