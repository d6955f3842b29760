import pytest

from rootward.detect.near_miss import NearMisses
from rootward.detect.series_set import BucketSet, SeriesSet
from rootward.model.selector import Selector
from rootward.topology.topology import series_of

HELD = [
    'requests_total{service="checkout",code="200"}',
    'requests_total{service="cart",code="404"}',
    'wait_seconds_bucket{service="cart",le="1"}',
    *(f'up{{pod="worker-{n:04}"}}' for n in range(1000)),
]
NEAR = NearMisses([series_of(name) for name in HELD])


@pytest.mark.parametrize(
    ("selector", "hint"),
    [
        ("request_total", "did you mean 'requests_total'?"),
        ("wait_second_bucket", "did you mean 'wait_seconds'?"),
        ("zzz", "no metric has a name like it"),
        ('requests_total{service="chekout"}', "service 'chekout'; did you mean 'checkout'?"),
        ('wait_seconds{service="carts"}', "service 'carts'; did you mean 'cart'?"),
        ('requests_total{servce="cart"}', "has no label 'servce'; did you mean 'service'?"),
        ('requests_total{job="cart"}', "has no label 'job'; it has 'code', 'service'"),
        ('requests_total{code=~"5.."}', "such series have code '200', '404'"),
        ('requests_total{service="a",code="b"}', 'such as {service="checkout",code="200"}'),
        ('up{pod="wrker-0777"}', "did you mean 'worker-0777'"),
        ('up{pod="x"}', "'worker-0004' and 995 more"),
    ],
)
def test_the_nearest_thing_is_named(selector, hint):
    assert hint in NEAR.hint(Selector(selector))


@pytest.mark.parametrize(
    ("kind", "hint"), [(BucketSet, "not as the histogram"), (SeriesSet, "only other scopes")]
)
def test_a_selector_that_fits_is_not_called_mistyped(kind, hint):
    selector = Selector("requests_total")
    assert hint in NEAR.hint(selector, [kind(selector)])
