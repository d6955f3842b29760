import pytest

from rootward.diagnose.titles import title_of
from rootward.model.series import Series


def istio(code, source="web"):
    same = 'container="istio-proxy",destination_workload="cart",reporter="destination"'
    own = f'response_code="{code}",source_app="{source}",source_workload="{source}"'
    return f"istio_requests_total{{{same},{own}}}"


@pytest.mark.parametrize(
    ("metrics", "expected"),
    [
        ([istio(503), istio(200)], "Requests that failed (response_code=503)"),
        ([istio(503)], "Requests that failed (response_code=503)"),
        ([istio(200), istio(200)], "Requests"),
        (
            [istio(503), istio(200), istio(503, "ads")],
            "Requests that failed (response_code=503, source_app=web)",
        ),
        (["istio_request_duration_milliseconds:p99"], "Request time, p99"),
        (["istio_request_duration_milliseconds:p99.9"], "Request time, p99.9"),
        (["istio_request_duration_milliseconds_count"], "Requests"),
        (['depth{q="a",team="x"}', 'depth{q="b",team="x"}', 'age{team="y"}'], "depth (q=a)"),
        (['depth{id="1"}', 'depth{id="2",shard_id="1"}'], "depth (id=1)"),
    ],
)
def test_a_title_has_only_the_labels_that_tell_a_series_apart(metrics, expected):
    series = [Series(str(at), "cart", metric) for at, metric in enumerate(metrics)]
    assert title_of(series[0], None, series) == expected


def test_a_callers_view_names_the_caller():
    assert title_of(Series("a", "web", "latency"), "web", []) == "latency (calls from web)"
