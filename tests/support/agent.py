"""The real `rootward` command."""

import json
import subprocess
import sys

import httpx
import yaml
from prometheus_client.parser import text_string_to_metric_families

from tests.support.processes import Process, free_port

ROOTWARD = [sys.executable, "-m", "rootward"]


def rootward(*arguments, **options):
    command = [*ROOTWARD, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)


def json_lines(result):
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def write_config(folder, settings, **kafka):
    kafka = {"brokers": ["127.0.0.1:1"], "topics": ["metrics"], "format": "prometheus-json"} | kafka
    path = folder / "config.yaml"
    path.write_text(yaml.safe_dump({**settings, "kafka": kafka}))
    return path


class Agent(Process):
    def __init__(self, folder, settings, env=None, **kafka):
        http = {"listen": f"127.0.0.1:{free_port()}", **settings.get("http", {})}
        port = int(http["listen"].rpartition(":")[2])
        self.config = write_config(folder, {**settings, "http": http}, **kafka)
        self.url = f"http://127.0.0.1:{port}"
        super().__init__([*ROOTWARD, "run", "--config", self.config], folder / "log", port, env)

    def get(self, path, **options):
        return httpx.get(self.url + path, timeout=30, trust_env=False, **options)

    def samples(self, name, **labels):
        return [
            sample
            for family in text_string_to_metric_families(self.get("/metrics").text)
            for sample in family.samples
            if sample.name == f"rootward_{name}" and labels.items() <= sample.labels.items()
        ]

    def value(self, name, **labels):
        return sum(sample.value for sample in self.samples(name, **labels))
