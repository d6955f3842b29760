"""The real `rootward run`, with its baselines and detectors on: `python -m benchmarks.agent`."""

import argparse
import re
import subprocess
import sys
import tempfile
import threading
import time
from itertools import islice
from pathlib import Path

import httpx
from confluent_kafka import OFFSET_BEGINNING, Consumer, Producer, TopicPartition

from benchmarks.fleet import CULPRIT, SETTINGS, STEP, Fleet
from tests.support.agent import Agent
from tests.support.broker import Cluster, start_broker
from tests.support.processes import eventually

PEERS = {
    "quix": "Quix Streams",
    "bare": "bare confluent-kafka and msgspec",
    "plain": "plain kafka-python, json and dict",
}


def cpu_seconds(agent):
    return float(
        re.search(r"^process_cpu_seconds_total (\S+)", agent.get("/metrics").text, re.M)[1]
    )


def peak_megabytes(agent):
    status = Path(f"/proc/{agent.process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) / 1024


def throughput(folder, options):
    """On librdkafka's mock cluster, which keeps to fetch sizes but holds only so many bytes."""
    host, rows = Producer({"test.mock.num.brokers": 1, "log_level": 0}), 90
    [broker] = host.list_topics("idle", 30).brokers.values()
    cluster, topic, count = Cluster(f"{broker.host}:{broker.port}"), "metrics", 10_000 * rows
    # It returns one batch for each fetch, where Kafka fills a megabyte, so make the batches large.
    records = Fleet(10_000).records(rows)
    cluster.produce(topic, records, partitions=4, codec="zstd", linger_ms=1000)
    print(f"| Reader of {count:,} one-sample records, 10,000 series | Samples per CPU second |")
    print("|---|--:|")
    for client in ("kafka-python", "confluent-kafka"):
        kafka = {"brokers": [cluster.address], "client": client, "options": {"api_version": "2.1"}}
        with Agent(folder, SETTINGS, topics=["idle"], **kafka) as idle:
            eventually(lambda idle=idle: idle.value("kafka_connected"))
            start_up = cpu_seconds(idle)
        with Agent(folder, SETTINGS, topics=[topic], **kafka) as agent:
            time.sleep(3)
            eventually(lambda a=agent: a.value("history_seconds") >= (rows - 3) * STEP, 30)
            eventually(lambda a=agent: a.value("samples_total") == count, 10)
            print(f"| Rootward, {client} | {count / (cpu_seconds(agent) - start_up):,.0f} |")
    for name, title in PEERS.items():
        python = options.quix_python if name == "quix" else sys.executable
        command = [python, Path(__file__).with_name("consumers.py"), name, cluster.address, topic]
        run = subprocess.run(
            [*command, str(count)], capture_output=True, text=True, cwd=folder, timeout=120
        )
        rate = f"{count / float(run.stdout):,.0f}" if run.returncode == 0 else "did not run"
        print(f"| {title} | {rate} |")


def incident(cluster, folder, options):
    """An agent with a full baseline: steady use, then an incident, a snapshot and a stop."""
    print(
        "| Series | Restore | Steady CPU | To verdict | Slowest probe | Peak MB | Stop | Snapshot |"
    )
    print("|--:|--:|--:|--:|--:|--:|--:|--:|")
    peaks = {}
    for series in options.series:
        home, fleet = folder / str(series), Fleet(series)
        fleet.save_history(home / "state", 1440)
        topic, verdicts = cluster.topic(), cluster.topic(1)
        kafka = {"brokers": [cluster.address], "topics": [topic], "verdict_topic": verdicts}
        with Agent(home, {**SETTINGS, "state_dir": "state"}, **kafka) as agent:
            eventually(lambda a=agent: a.value("kafka_connected") > a.value("analysis_backlog"))
            restore, before = cpu_seconds(agent), time.monotonic()
            _trickle(cluster, topic, fleet, rows=3)
            steady = (cpu_seconds(agent) - restore) / (time.monotonic() - before)
            delay, slowest = _provoke(cluster, topic, verdicts, fleet, agent)
            assert cluster.verdicts(verdicts)[0]["ranking"][0]["service"] == CULPRIT
            eventually(lambda a=agent: a.value("snapshot_timestamp_seconds"))
            peaks[series], before = peak_megabytes(agent), time.monotonic()
            assert agent.stop() == 0
        size = (home / "state" / "snapshot.npz").stat().st_size / 2**20
        print(
            f"| {series:,} | {restore:.1f} CPU s | {steady:.1%} | {delay:.2f} s "
            f"| {1000 * slowest:.0f} ms | {peaks[series]:.0f} | {time.monotonic() - before:.1f} s "
            f"| {size:.0f} MB |"
        )
    if len(peaks) > 1:
        few, many = sorted(peaks)[:2]
        print(f"\nEach further series: {1024 * (peaks[many] - peaks[few]) / (many - few):.1f} KB")


def _trickle(cluster, topic, fleet, rows):
    """In real time, and spread over each step as scrapes are."""
    producer, records = Producer({"bootstrap.servers": cluster.address}), fleet.records(rows)
    for _ in range(rows * 100):
        for record in islice(records, len(fleet.series) // 100):
            producer.produce(topic, record)
        producer.poll(0)
        time.sleep(STEP / 100)
    producer.flush()


def _provoke(cluster, topic, verdicts, fleet, agent):
    """Seconds from the records that close the breaching row to the verdict; the slowest probe."""
    consumer = Consumer({"bootstrap.servers": cluster.address, "group.id": "x"})
    cluster.produce(topic, fleet.records(3, fault=True))
    time.sleep(5)
    probes, done = [], threading.Event()

    def probe():
        with httpx.Client(base_url=agent.url, trust_env=False) as client:
            while not done.wait(0.02):
                probes.extend(client.get(path).elapsed for path in ("/healthz", "/metrics"))

    prober = threading.Thread(target=probe)
    prober.start()
    cluster.produce(topic, list(fleet.records(1, fault=True)))
    sent = time.time()
    eventually(lambda: agent.value("sink_delivered_total", sink="kafka"))
    done.set()
    prober.join()
    consumer.assign([TopicPartition(verdicts, 0, OFFSET_BEGINNING)])
    written = consumer.poll(30).timestamp()[1] / 1000
    consumer.close()
    return written - sent, max(probes).total_seconds()


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("throughput", "incident"))
    parser.add_argument("--series", type=int, nargs="+", default=[1000, 10_000])
    parser.add_argument("--quix-python", default=sys.executable, help="one with quixstreams")
    options = parser.parse_args(arguments)
    with tempfile.TemporaryDirectory() as name:
        if options.only != "incident":
            throughput(Path(name), options)
            print()
        if options.only != "throughput":
            with start_broker(Path(name)) as broker:
                incident(Cluster(f"127.0.0.1:{broker.port}"), Path(name), options)


if __name__ == "__main__":
    main()
