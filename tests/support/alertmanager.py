"""A real Alertmanager on loopback."""

import httpx
import yaml

from tests.support.processes import Process, eventually, free_port, program

SILENT = {"route": {"receiver": "nobody"}, "receivers": [{"name": "nobody"}]}


class Alertmanager(Process):
    """`config` is what alertmanager.yml would hold."""

    def __init__(self, folder, config=SILENT):
        port = free_port()
        path = folder / f"alertmanager-{port}.yml"
        path.write_text(yaml.safe_dump(config))
        self.url = f"http://127.0.0.1:{port}"
        command = [
            program("prometheus-alertmanager"),
            f"--config.file={path}",
            f"--storage.path={path.with_suffix('')}",
            f"--web.listen-address=127.0.0.1:{port}",
            "--cluster.listen-address=",
        ]
        super().__init__(command, path.with_suffix(".log"), port)
        try:
            eventually(lambda: self._request("GET", "/-/ready").is_success)
        except BaseException:
            self.stop()
            raise

    def alerts(self):
        """Those that are firing."""
        return self._request("GET", "/api/v2/alerts").raise_for_status().json()

    def post(self, alerts):
        self._request("POST", "/api/v2/alerts", json=alerts).raise_for_status()

    def _request(self, method, path, **arguments):
        return httpx.request(method, self.url + path, timeout=30, trust_env=False, **arguments)
