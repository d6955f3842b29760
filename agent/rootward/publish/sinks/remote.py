"""What the sinks of the `notify` section share."""

from collections.abc import Mapping
from dataclasses import dataclass

from rootward.config.values import Secret
from rootward.publish.delivery.sink import Sink
from rootward.publish.sinks.endpoint import Endpoint
from rootward.publish.sinks.wording import Link


@dataclass(frozen=True)
class Settings:
    name: str
    link: Link
    gather: float
    timeout: float


class RemoteSink(Sink):
    remembers = True
    patience_seconds = 3600.0
    pace_seconds = 0.0

    def __init__(
        self, settings: Settings, url: Secret, headers: Mapping[str, Secret] | None = None
    ) -> None:
        self.name, self._link = settings.name, settings.link
        self.gather_seconds = settings.gather if self.pages else 0
        self._endpoint = Endpoint(url, settings.timeout, headers, self.pace_seconds)
