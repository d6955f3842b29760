"""A real Prometheus on loopback."""

import httpx
import yaml

from tests.support.processes import Process, eventually, free_port, program


class Prometheus(Process):
    """`config` is what prometheus.yml would hold. The data goes in `folder / "prometheus"`."""

    def __init__(self, folder, config, *flags):
        port, path = free_port(), folder / "prometheus.yml"
        path.write_text(yaml.safe_dump(config))
        self.url = f"http://127.0.0.1:{port}"
        command = [
            program("prometheus"),
            f"--config.file={path}",
            f"--storage.tsdb.path={folder / 'prometheus'}",
            f"--web.listen-address=127.0.0.1:{port}",
            # By default the first scrape waits five seconds for its targets.
            "--scrape.discovery-reload-interval=100ms",
            *flags,
        ]
        super().__init__(command, folder / "prometheus.log", port)
        try:
            eventually(lambda: self.get("/-/ready").is_success)
        except BaseException:
            self.stop()
            raise

    def get(self, path, **parameters):
        return httpx.get(self.url + path, params=parameters, timeout=30, trust_env=False)

    def api(self, path, **parameters):
        """The `data` of a reply from `/api/v1/`."""
        reply = self.get(f"/api/v1/{path}", **parameters)
        assert reply.is_success, reply.text
        return reply.json()["data"]

    def query(self, query):
        """A list of `{"metric": labels, "value": [time, text]}`."""
        return self.api("query", query=query)["result"]

    def query_range(self, query, start, end, step):
        """A list of `{"metric": labels, "values": [[time, text], ...]}`."""
        return self.api("query_range", query=query, start=start, end=end, step=step)["result"]
