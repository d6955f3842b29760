from importlib.resources import files

import pytest
from opentelemetry.exporter.otlp.proto.http.metric_exporter import OTLPMetricExporter
from opentelemetry.sdk.metrics import Counter, Histogram, MeterProvider
from opentelemetry.sdk.metrics.export import AggregationTemporality, PeriodicExportingMetricReader
from opentelemetry.sdk.metrics.view import ExponentialBucketHistogramAggregation, View
from opentelemetry.sdk.resources import Resource

from tests.support.agent import Agent
from tests.support.decoding import Reader
from tests.support.encoders import ENCODERS, INCIDENT_SLOS, incident, prometheus_json
from tests.support.processes import Process, eventually, free_port
from tests.support.streams import replayed

pytestmark = pytest.mark.process

CODECS = ["gzip", "snappy", "lz4", "zstd"]


def test_an_incident_dealt_over_every_format_and_codec_gives_the_same_verdict(cluster, tmp_path):
    scrapes = list(incident())
    records = [record for scrape in scrapes for record in prometheus_json(scrape)]
    expected = replayed(records, slos=INCIDENT_SLOS)[1][0].to_dict()

    topics, verdicts = {name: cluster.topic(1) for name in ENCODERS}, cluster.topic(1)
    for turn, (name, encode) in enumerate(ENCODERS.items()):
        # Each format carries one of the seven metrics of a scrape, and a different one each time.
        own = [scrape[(row + turn) % len(scrape)] for row, scrape in enumerate(scrapes)]
        for at, codec in enumerate(CODECS):
            quarter = own[at * 50 : (at + 1) * 50]
            values = [record for metric in quarter for record in encode([metric])]
            cluster.produce(topics[name], values, partitions=1, codec=codec)

    kafka = {
        "brokers": [cluster.address],
        "topics": list(topics.values()),
        "formats": {topic: name for name, topic in topics.items()},
        "verdict_topic": verdicts,
    }
    with Agent(tmp_path, {"slos": INCIDENT_SLOS}, **kafka) as agent:
        assert eventually(lambda: cluster.verdicts(verdicts))[0] == expected
        eventually(lambda: agent.value("samples_total") == len(records))
        assert agent.value("dropped_total") == 0


def measure_with_the_sdk(port, temporality):
    exporter = OTLPMetricExporter(
        f"http://127.0.0.1:{port}/v1/metrics",
        preferred_temporality=dict.fromkeys([Counter, Histogram], temporality),
    )
    provider = MeterProvider(
        [PeriodicExportingMetricReader(exporter, export_interval_millis=3_600_000)],
        Resource.create({"service.name": "bakery", "process.command_args": ["x" * 5000]}),
        views=[View(instrument_name="size", aggregation=ExponentialBucketHistogramAggregation())],
    )
    meter = provider.get_meter("oven")
    meter.create_counter("orders").add(30, {"code": 500})
    meter.create_up_down_counter("trays").add(-2)
    meter.create_gauge("oven.heat").set(181.5)
    wait = meter.create_histogram("wait", "s", explicit_bucket_boundaries_advisory=[0.1, 0.5])
    size = meter.create_histogram("size")
    for seconds in (0.0625, 0.25, 0.25, 0.9375):
        wait.record(seconds)
        size.record(seconds)
    provider.shutdown()


@pytest.mark.parametrize(
    ("encoding", "name", "temporality", "metric_type"),
    [
        ("protobuf", "otlp-proto", AggregationTemporality.CUMULATIVE, "COUNTER"),
        ("json", "otlp-json", AggregationTemporality.DELTA, "DELTA"),
    ],
)
def test_the_real_sdk_through_a_real_collector(
    cluster, tmp_path, encoding, name, temporality, metric_type
):
    topic, port = cluster.topic(1), free_port()
    command = [files("rotel") / "rotel-agent", "start", "--exporter", "kafka"]
    command += ["--otlp-grpc-endpoint", f"127.0.0.1:{free_port()}"]
    command += ["--otlp-http-endpoint", f"127.0.0.1:{port}"]
    command += ["--kafka-exporter-brokers", cluster.address, "--kafka-exporter-format", encoding]
    command += ["--kafka-exporter-metrics-topic", topic]
    with Process(command, tmp_path / "rotel.log", port):
        measure_with_the_sdk(port, temporality)
        records = [value for _, value in eventually(lambda: cluster.messages(topic))]

    reader = Reader(name)
    values = reader.values(*records)
    assert not reader.dropped
    assert {series.service for series in reader.table.series} == {"bakery"}
    found = {s.metric: (values[s.name], s.metric_type.name) for s in reader.table.series}
    counted = {
        'orders{code="500"}': 30,
        'wait_bucket{le="0.1"}': 1,
        'wait_bucket{le="0.5"}': 3,
        'wait_bucket{le="+Inf"}': 4,
        "wait_sum": 1.5,
        'size_bucket{le="0.0625"}': 1,
        'size_bucket{le="0.25"}': 3,
        'size_bucket{le="0.840896"}': 3,
        'size_bucket{le="1.0"}': 4,
        "size_count": 4,
    }
    expected = {metric: (value, metric_type) for metric, value in counted.items()}
    expected |= {"trays": (-2, "GAUGE"), "oven_heat": (181.5, "GAUGE")}
    assert {metric: found.get(metric) for metric in expected} == expected
