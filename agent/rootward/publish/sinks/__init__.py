"""The destinations of the config's `notify` section."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from rootward.config.notify import (
    Alertmanager,
    Destination,
    Grafana,
    Notify,
    Slack,
    Teams,
    Webhook,
)
from rootward.publish.delivery.sink import Sink, problem_in
from rootward.publish.sinks.alertmanager import CompanionSink
from rootward.publish.sinks.grafana import GrafanaSink
from rootward.publish.sinks.remote import Settings
from rootward.publish.sinks.slack import SlackBotSink, SlackWebhookSink
from rootward.publish.sinks.teams import TeamsSink
from rootward.publish.sinks.webhook import WebhookSink
from rootward.publish.sinks.wording import Link

__all__ = ["notify_sinks", "send_test"]


def notify_sinks(notify: Notify, link: Link) -> list[Sink]:
    return [
        _sink(destination, Settings(name, link, notify.gather, notify.timeout))
        for name, destination in notify.destinations()
    ]


def _sink(destination: Destination, settings: Settings) -> Sink:
    match destination:
        case Slack(url=None):
            return SlackBotSink(settings, destination)
        case Slack(url=url) if url:
            return SlackWebhookSink(settings, url)
        case Teams():
            return TeamsSink(settings, destination.url)
        case Webhook():
            return WebhookSink(settings, destination)
        case Alertmanager():
            return CompanionSink(settings, destination)
        case Grafana():
            return GrafanaSink(settings, destination)
    raise TypeError(type(destination).__name__)


def send_test(sinks: Sequence[Sink]) -> dict[str, str | None]:
    """Tries once to send each sink a test message. Gives each one's problem, or None."""
    with ThreadPoolExecutor() as pool:
        return dict(zip((sink.name for sink in sinks), pool.map(_tried, sinks), strict=True))


def _tried(sink: Sink) -> str | None:
    try:
        sink.send_test()
    except Exception as error:
        return problem_in(error)
    return None
