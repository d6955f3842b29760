"""Takes the broker away from the real agent just before a verdict is due."""

import re
import time

from tests.support.agent import Agent
from tests.support.broker import Cluster
from tests.support.processes import eventually
from tests.support.streams import LATENCY_SLO, slow_database


def run_through_outage(broker, folder, seconds):
    """The distinct verdicts published, and the agent's memory in MB during the outage."""
    cluster, records = Cluster(f"127.0.0.1:{broker.port}"), list(slow_database(rows=260))
    metrics, verdicts = cluster.topic(), cluster.topic(1)
    kafka = {"brokers": [cluster.address], "topics": [metrics], "verdict_topic": verdicts}
    with Agent(folder, {"slos": [LATENCY_SLO]}, **kafka) as agent:
        eventually(lambda: agent.value("kafka_connected"))
        # The third partition stays empty, so the rows wait a moment before they close.
        cluster.produce(metrics, records[: 7 * 190], partitions=2)
        eventually(lambda: agent.value("records_total") == 7 * 190)
        broker.stop()
        eventually(lambda: agent.value("sink_waiting", sink="kafka"))
        eventually(lambda: agent.value("sink_delivered_total", sink="stdout"))
        memory, deadline = [], time.monotonic() + seconds
        while time.monotonic() < deadline:
            resident = re.search(r"^process_resident\S* (\S+)", agent.get("/metrics").text, re.M)
            memory.append(float(resident[1]) / 1e6)
            time.sleep(1)
        broker.start()
        cluster.produce(metrics, records[7 * 190 :])
        eventually(lambda: [v for v in cluster.verdicts(verdicts) if v["state"] == "resolved"])
        assert agent.value("samples_total") == len(records)
        assert agent.value("dropped_total") == agent.value("sink_given_up_total") == 0
    distinct = {(v["id"], v["revision"]): v for v in cluster.verdicts(verdicts)}
    return list(distinct.values()), memory
