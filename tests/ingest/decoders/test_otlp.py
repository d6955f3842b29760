import json

import pytest
from google.protobuf.json_format import ParseDict
from opentelemetry.proto.metrics.v1.metrics_pb2 import MetricsData

from rootward.model.series import UNIT
from tests.support.decoding import Reader
from tests.support.encoders import wire
from tests.support.streams import T

JSON_EXAMPLE = b"""{"resourceMetrics":[{"resource":{"attributes":[
{"key":"service.name","value":{"stringValue":"bakery"}}]},"scopeMetrics":[{"metrics":[
{"name":"oven.queue","gauge":{"dataPoints":[{"timeUnixNano":"1767225600000000000","asInt":"0"},
  {"timeUnixNano":"1767225610000000000","flags":1}]}},
{"name":"oven.orders","sum":{"aggregationTemporality":1,"isMonotonic":true,"dataPoints":[
  {"attributes":[{"key":"code","value":{"intValue":"500"}}],
  "startTimeUnixNano":"1767225590000000000","timeUnixNano":"1767225600000000000","asInt":"30"}]}},
{"name":"oven.wait","unit":"s","histogram":{"aggregationTemporality":1,"dataPoints":[
  {"startTimeUnixNano":"1767225590000000000","timeUnixNano":"1767225600000000000","count":"100",
  "sum":21.5,"bucketCounts":["50","40","10"],"explicitBounds":[0.1,0.5]}]}},
{"name":"oven.size","exponentialHistogram":{"aggregationTemporality":1,"dataPoints":[
  {"startTimeUnixNano":"1767225590000000000","timeUnixNano":"1767225600000000000","count":"10",
  "sum":9.0,"zeroCount":"1","positive":{"offset":-1,"bucketCounts":["6","3"]}}]}},
{"name":"oven.pause","summary":{"dataPoints":[{"timeUnixNano":"1767225600000000000","count":"8",
  "sum":0.4,"quantileValues":[{"value":0.01},{"quantile":0.99,"value":0.2}]}]}}]}]}]}"""
PROTO_EXAMPLE = bytes.fromhex("""
0a89030a1a0a180a0c736572766963652e6e616d6512080a0662616b65727912ea02122f0a0a6f76656e2e7175657565
2a210a12190000faed517286183100000000000000000a0b1900e40542547286184001123d0a0b6f76656e2e6f726465
72733a2e0a2811001cee994f728618190000faed51728618311e000000000000003a0b0a04636f6465120318f4031001
180112640a096f76656e2e776169741a01734a540a5011001cee994f728618190000faed517286182164000000000000
002900000000008035403218320000000000000028000000000000000a000000000000003a109a9999999999b93f0000
00000000e03f100112460a096f76656e2e73697a6552390a3511001cee994f728618190000faed51728618210a000000
0000000029000000000000224039010000000000000042060801120206031001124a0a0a6f76656e2e70617573655a3c
0a3a190000faed51728618210800000000000000299a9999999999d93f3209117b14ae47e17a843f321209ae47e17a14
aeef3f119a9999999999c93f""")
NOW = {"timeUnixNano": str(T * 10**9)}

both = pytest.mark.parametrize("name", ["otlp-proto", "otlp-json"])


def message(name, *metrics, resource=()):
    own = {"resource": {"attributes": list(resource)}, "scopeMetrics": [{"metrics": list(metrics)}]}
    data = {"resourceMetrics": [own]}
    if name == "otlp-json":
        return json.dumps(data).encode()
    return ParseDict(data, MetricsData()).SerializeToString()


def attribute(key, text=None, **value):
    return {"key": key, "value": value or {"stringValue": text}}


def gauge(name, *attributes, value=1):
    point = {**NOW, "asDouble": value, "attributes": list(attributes)}
    return {"name": name, "gauge": {"dataPoints": [point]}}


def summed(name, kind, point, temporality=2, **more):
    data = {"aggregationTemporality": temporality, "dataPoints": [{**NOW, **point}], **more}
    return {"name": name, kind: data}


@pytest.mark.parametrize(
    ("name", "record"), [("otlp-proto", PROTO_EXAMPLE), ("otlp-json", JSON_EXAMPLE)]
)
def test_every_type_of_metric_takes_the_shape_of_prometheus(name, record):
    reader = Reader(name)
    expected = [
        ("oven_queue{%s}", 0, 0, None, "GAUGE"),
        ("oven_queue{%s}", 10, None, None, "GAUGE"),
        ('oven_orders{code="500",%s}', 0, 30, -10, "DELTA"),
        ('oven_wait_bucket{le="0.1",%s}', 0, 50, -10, "DELTA"),
        ('oven_wait_bucket{le="0.5",%s}', 0, 90, -10, "DELTA"),
        ('oven_wait_bucket{le="+Inf",%s}', 0, 100, -10, "DELTA"),
        ("oven_wait_count{%s}", 0, 100, -10, "DELTA"),
        ("oven_wait_sum{%s}", 0, 21.5, -10, "DELTA"),
        ('oven_size_bucket{le="0.0",%s}', 0, 1, -10, "DELTA"),
        ('oven_size_bucket{le="0.5",%s}', 0, 1, -10, "DELTA"),
        ('oven_size_bucket{le="1.0",%s}', 0, 7, -10, "DELTA"),
        ('oven_size_bucket{le="2.0",%s}', 0, 10, -10, "DELTA"),
        ('oven_size_bucket{le="+Inf",%s}', 0, 10, -10, "DELTA"),
        ("oven_size_count{%s}", 0, 10, -10, "DELTA"),
        ("oven_size_sum{%s}", 0, 9, -10, "DELTA"),
        ('oven_pause{quantile="0.0",%s}', 0, 0.01, None, "GAUGE"),
        ('oven_pause{quantile="0.99",%s}', 0, 0.2, None, "GAUGE"),
        ("oven_pause_count{%s}", 0, 8, None, "COUNTER"),
        ("oven_pause_sum{%s}", 0, 0.4, None, "COUNTER"),
    ]
    found = [(*sample, reader.metric_types[sample.name]) for sample in reader.samples(record)]
    assert found == [(series % 'service_name="bakery"', *rest) for series, *rest in expected]
    units = {s.labels["__name__"]: s.labels[UNIT] for s in reader.table.series if UNIT in s.labels}
    assert units == {"oven_wait_bucket": "s", "oven_wait_count": "s", "oven_wait_sum": "s"}


@both
def test_a_sum_is_a_counter_only_if_monotonic(name):
    reader = Reader(name)
    rising = summed("requests", "sum", {"asInt": "3"}, isMonotonic=True)
    reader.samples(message(name, rising, summed("active_count", "sum", {"asInt": "-3"})))
    assert reader.metric_types == {"requests": "COUNTER", "active_count": "GAUGE"}


@both
def test_attributes_of_every_type_become_text_and_the_points_win(name):
    attributes = [
        attribute("a", boolValue=False),
        attribute("b", doubleValue=0.5),
        attribute("c", arrayValue={"values": [{"intValue": "0"}, {"stringValue": "x"}]}),
        attribute("d", kvlistValue={"values": [attribute("k", "v")]}),
        attribute("e", bytesValue="AQI="),
        attribute("host.name", "point"),
    ]
    record = message(name, gauge("g", *attributes), resource=[attribute("host.name", "resource")])
    assert list(Reader(name).values(record)) == [
        'g{a="false",b="0.5",c="[0,x]",d="{k=v}",e="AQI=",host_name="point"}'
    ]


@both
def test_long_resource_attributes_cost_no_series_and_command_lines_are_left_out(name):
    arguments = {"values": [{"stringValue": "--password=" + "s" * 9000}]}
    command = attribute("process.command_args", arrayValue=arguments)
    found = Reader(name).values(
        *(
            message(name, gauge("g"), resource=[command, attribute("note", "n" * 9000 + ending)])
            for ending in "ab"
        )
    )
    assert len(found) == 2
    assert all(len(series) < 300 and "password" not in series for series in found)


@both
def test_a_bad_metric_or_point_costs_no_other(name):
    reader = Reader(name)
    uneven = {"bucketCounts": ["1", "2", "3"], "explicitBounds": [1]}
    falling = {"bucketCounts": ["1", "2", "3"], "explicitBounds": [2, 1]}
    unstated = {"asInt": "1", "attributes": [attribute("of", "another")]}
    metrics = [
        gauge("", attribute("of", "nameless")),
        summed("uneven", "histogram", uneven),
        summed("falling", "histogram", falling),
        summed("unstated", "sum", unstated, temporality=0),
        {"name": "typeless"},
        summed("timeless", "sum", {"asInt": "1", "timeUnixNano": "0"}),
        gauge("infinite", value="Infinity"),
        summed("good", "sum", {"asInt": "4", "attributes": [attribute("of", "its own")]}),
    ]
    assert reader.values(message(name, *metrics)) == {"infinite": None, 'good{of="its own"}': 4}
    assert reader.dropped == {"malformed": 3, "unsupported": 2, "bad_time": 1, "non_finite": 1}


def test_a_wrong_type_in_json_costs_only_its_point_or_metric():
    reader = Reader("otlp-json")
    mixed = gauge("good")
    mixed["gauge"]["dataPoints"].insert(0, {**NOW, "asInt": "many"})
    assert reader.values(message("otlp-json", {"name": 5}, mixed)) == {"good": 1}
    assert reader.dropped == {"malformed": 2}


@both
def test_a_histogram_with_no_buckets_and_no_sum_still_counts(name):
    found = Reader(name).values(message(name, summed("h", "histogram", {"count": "4"})))
    assert found == {'h_bucket{le="+Inf"}': 4, "h_count": 4, "h_sum": None}


@both
def test_running_totals_coarser_than_the_grid_begin_new_series(name):
    def count_series(scale):
        point = {"scale": scale, "count": "1", "positive": {"bucketCounts": ["1"]}}
        return list(reader.values(message(name, summed("h", "exponentialHistogram", point))))[-2]

    reader = Reader(name)
    assert [*map(count_series, (20, 2, 1))] == ["h_count", "h_count", 'h_count{bucket_scale="1"}']


def test_deep_nesting_is_refused():
    value = wire((1, b"x"))
    for _ in range(500):
        value = wire((5, wire((1, value))))
    point = wire((7, wire((1, b"deep"), (2, value))))
    proto = wire((1, wire((2, wire((2, wire((1, b"g"), (5, wire((1, point))))))))))
    deep = b'{"arrayValue":{"values":[' * 100_000 + b"]}}" * 100_000
    text = message("otlp-json", gauge("g", attribute("deep", "x")))
    for name, record in [
        ("otlp-proto", proto),
        ("otlp-json", text.replace(b'{"stringValue": "x"}', deep)),
    ]:
        reader = Reader(name)
        assert not reader.samples(record)
        assert reader.dropped == {"malformed": 1}
