import pytest

from rootward.ingest.prometheus.query_names import query_of
from rootward.model.naming import written


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("rate(hits_total[1m])", "hits_total:rate"),
        ('sum(irate(hits_total{code=~"5..",job="a"}[1m]))', 'hits_total:rate{code="5..",job="a"}'),
        ("histogram_quantile(0.999, sum by (le) (rate(wait_bucket[5m])))", "wait:p99_9"),
        ("rate(wait_sum[1m]) / rate(wait_count[1m])", "wait:mean"),
        ("used_bytes / limit_bytes", "used_bytes:ratio"),
        ("max by (job) (queue)", "queue"),
        ("wait_seconds = rate(x[1m])", "wait_seconds"),
        ("up == 0", "up"),
        ("some_dialect(x)", "some_dialect_x"),
    ],
)
def test_a_result_without_a_name_gets_one(query, expected):
    assert written(query_of(query).labels_of({})) == expected


def test_the_servers_labels_win():
    query = query_of('rate(hits_total{job=~"a|b"}[1m])')
    assert written(query.labels_of({"job": "a"})) == 'hits_total:rate{job="a"}'
