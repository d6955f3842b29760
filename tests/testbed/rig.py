"""Starts everything: stores, exporters, services, load, Prometheus, the bridge and the agent."""

import json
import signal
import sys
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

from tests.support.agent import Agent
from tests.support.processes import Process, eventually, free_port
from tests.support.prometheus import Prometheus
from tests.testbed.agreement import answers
from tests.testbed.bridge import bridge
from tests.testbed.broker import Broker
from tests.testbed.exporters import JOBS, exporter, stated_types
from tests.testbed.layout import FRONT, POSTGRES, REDIS, REQUESTS_PER_SECOND, SERVICES
from tests.testbed.runs import Fault, Run
from tests.testbed.stores import hold_lock, postgres, redis, without_index

SERVICE_FAULTS = ("delay", "errors", "burn", "restart")
STORE_FAULTS = {"lock": POSTGRES, "slow-query": POSTGRES, "pause": REDIS}
SETTINGS = {
    "step": "1s",
    "lateness": "3s",
    "recovery": "5s",
    # The node's series show whatever else runs on the machine. A replay can take them in.
    "exclude": ['{__name__=~"node_.*"}'],
    "slos": [
        {
            "name": "latency",
            "series": f'http_request_duration_seconds{{job="{FRONT}"}}',
            "quantile": 0.9,
            "above": 0.15,
            "for": "5s",
        },
        {
            "name": "errors",
            "series": f'http_requests_total{{job="{FRONT}",code=~"5.."}}',
            "above": 0.5,
            "for": "5s",
        },
        {"name": "up", "series": f'up{{job="{FRONT}"}}', "below": 1, "for": "5s"},
    ],
}


@dataclass
class Rig:
    processes: dict[str, Process]
    """Of the services and Redis."""
    ports: dict[str, int]
    """Of the services, stores and exporters."""
    prometheus: Prometheus
    agent: Agent
    broker: Broker
    records: list[bytes]
    faults: list[Fault]
    started: float

    def inject(self, kind, service, seconds):
        """Returns when the fault is over. A restarted service is away for all of `seconds`."""
        start = time.time()
        if kind == "lock":
            hold_lock(self.ports[service], seconds)
        elif kind == "slow-query":
            with without_index(self.ports[service]):
                time.sleep(seconds)
        elif kind == "pause":
            with self.processes[service].frozen():
                time.sleep(seconds)
        elif kind == "restart":
            self.processes[service].stop(signal.SIGKILL)
            time.sleep(seconds)
            self.processes[service].start()
        else:
            url = f"http://127.0.0.1:{self.ports[service]}/{kind}/{seconds}"
            httpx.post(url, timeout=30, trust_env=False).raise_for_status()
            time.sleep(seconds)
        self.faults.append(Fault(kind, service, start, time.time()))

    def run(self):
        """What has happened so far."""
        return Run(
            config=self.agent.config.read_text(),
            started=self.started,
            faults=list(self.faults),
            # The newest scrapes may still be on their way to the bridge.
            answers=answers(self.prometheus, self.started, time.time() - 5),
            verdicts=self.broker.verdicts(),
            records=list(self.records),
            types={job: stated_types(self.ports[job]) for job in JOBS.values()},
        )


@contextmanager
def rig(folder, seconds):
    """Yields once the agent has data. Services and load end by themselves after `seconds`."""
    ports = {name: free_port() for name in (*SERVICES, POSTGRES, REDIS)}
    broker, records = Broker(), []
    with ExitStack() as stack:

        def start(module, *arguments, log, port=None):
            command = [sys.executable, "-m", f"tests.testbed.{module}", *arguments, seconds]
            env = {"PYTHONPATH": str(Path(__file__).parents[2])}
            return stack.enter_context(Process(command, folder / f"{log}.log", port, env))

        stack.enter_context(postgres(folder, ports[POSTGRES]))
        processes = {REDIS: stack.enter_context(redis(folder, ports[REDIS]))}
        for subject, job in JOBS.items():
            ports[job] = stack.enter_context(exporter(subject, folder, ports)).port
        processes |= {
            name: start("service", name, json.dumps(ports), log=name, port=ports[name])
            for name in SERVICES
        }
        for name, rate in REQUESTS_PER_SECOND.items():
            start("load", f"http://127.0.0.1:{ports[name]}/", rate, log="load")
        url = stack.enter_context(bridge(broker, records.append))
        prometheus = stack.enter_context(Prometheus(folder, _scraping(ports, url)))
        agent = stack.enter_context(
            Agent(folder, SETTINGS, format="remote-write", **broker.settings)
        )
        eventually(lambda: agent.value("slo_state", slo="latency", state="ok"))
        yield Rig(processes, ports, prometheus, agent, broker, records, [], time.time())


def _scraping(ports, write_url):
    return {
        "global": {"scrape_interval": "1s"},
        "scrape_configs": [
            {"job_name": name, "static_configs": [{"targets": [f"127.0.0.1:{ports[name]}"]}]}
            for name in (*SERVICES, *JOBS.values())
        ],
        "remote_write": [
            {
                "url": write_url,
                "queue_config": {"batch_send_deadline": "500ms"},
                # The agent has to know the types without being told.
                "metadata_config": {"send": False},
            }
        ],
    }
