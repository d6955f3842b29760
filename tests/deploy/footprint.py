"""Measures the memory and CPU that size the chart: `python -m tests.deploy.footprint SERIES`.

The real agent reads a full default baseline from a broker, analyses an incident and saves its
state. Then a router reads the same records. Linux only.
"""

import re
import struct
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import httpx
import numpy as np

from tests.support.agent import ROOTWARD, write_config
from tests.support.broker import Cluster, start_broker
from tests.support.encoders import snappy, time_series, varint, wire
from tests.support.processes import Process, eventually, free_port
from tests.support.streams import LATENCY_SLO, T

STEP, ROWS, FAULTY_ROWS, SERIES_IN_A_SERVICE, SERIES_IN_A_RECORD = 15, 1480, 40, 100, 2000
_PLACEHOLDER = 1234.5678


def _names(count):
    yield "request_seconds", {"service": "web"}
    for at in range(count - 1):
        service, metric = divmod(at, SERIES_IN_A_SERVICE)
        yield f"gauge_{metric}", {"service": f"service-{service}", "pod": f"service-{service}-0"}


def scrapes(count):
    """Remote-write records. Each is encoded once, and then has its values and time overwritten."""
    rng, names, templates = np.random.default_rng(0), list(_names(count)), []
    sample = 2, wire((1, _PLACEHOLDER), (2, T * 1000))
    for first in range(0, count, SERIES_IN_A_RECORD):
        body = wire(*(time_series(*n, sample) for n in names[first : first + SERIES_IN_A_RECORD]))
        places = [m.start() for m in re.finditer(re.escape(struct.pack("<d", _PLACEHOLDER)), body)]
        templates.append((first, np.frombuffer(body, np.uint8).copy(), np.array(places)[:, None]))
    for row in range(ROWS):
        values = rng.normal(0.1, 0.005, count)
        values[:2] += 0.5 * (row >= ROWS - FAULTY_ROWS)
        stamp = np.frombuffer(varint((T + STEP * row) * 1000), np.uint8)
        for first, body, places in templates:
            own = values[first : first + len(places)]
            body[places + np.arange(8)] = own.view(np.uint8).reshape(-1, 8)
            body[places + 9 + np.arange(len(stamp))] = stamp
            yield snappy(body.tobytes())


def _metric(process, name):
    page = httpx.get(f"http://127.0.0.1:{process.port}/metrics", timeout=60, trust_env=False).text
    return sum(map(float, re.findall(rf"^{name} (.+)$", page, re.MULTILINE)))


def _wait_for(process, name, least):
    # Scrapes cost CPU too, so they are kept rare.
    eventually(lambda: time.sleep(1) or _metric(process, name) >= least, 300)


def _finish_incident(agent, folder):
    _wait_for(agent, r'rootward_cause_score{rank="1".*service="service-0".*}', 0.01)
    _wait_for(agent, "rootward_snapshot_timestamp_seconds", time.time() + 5)
    return f", snapshot {(folder / 'state/snapshot.npz').stat().st_size / 2**20:.0f} MiB"


def measure(command, count, folder):
    with start_broker(folder) as broker:
        cluster, port = Cluster(f"127.0.0.1:{broker.port}"), free_port()
        topic, records, sent = cluster.topic(1), scrapes(count), 0
        kafka = {"brokers": [cluster.address], "topics": [topic], "verdict_topic": cluster.topic(1)}
        settings = {"slos": [LATENCY_SLO], "http": {"listen": f"127.0.0.1:{port}"}}
        if command == "route":
            kafka |= {"group": "footprint", "routed_topic": cluster.topic()}
            settings |= {"scope_label": "service"}
        else:
            settings |= {"state_dir": "state", "snapshot_every": "1m"}
        config = write_config(folder, settings, format="remote-write", **kafka)
        with Process([*ROOTWARD, command, "--config", config], folder / "log", port) as process:
            # The test broker ignores a fetch's size limit, so it is never left with much unread.
            while portion := list(islice(records, 200)):
                cluster.produce(topic, portion, partitions=1)
                _wait_for(process, "rootward_records_total", sent := sent + len(portion))
            saved = _finish_incident(process, folder) if command == "run" else ""
            busy = _metric(process, "process_cpu_seconds_total")
            status = Path(f"/proc/{process.process.pid}/status").read_text()
    peak = int(re.search(r"VmHWM:\s+(\d+)", status)[1]) / 1024
    print(
        f"{command}, {count:,} series: peak {peak:.0f} MiB, {busy:.0f} s of CPU{saved}", flush=True
    )


if __name__ == "__main__":
    for subcommand in ("run", "route"):
        with tempfile.TemporaryDirectory() as scratch:
            measure(subcommand, int(sys.argv[1]), Path(scratch))
