"""Slack, through an incoming webhook or as a bot."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from rootward.config.notify import Slack
from rootward.publish.delivery.sink import DeliveryError, Sent
from rootward.publish.sinks.chat import ChatSink
from rootward.publish.sinks.endpoint import bearer, decoded
from rootward.publish.sinks.remote import Settings
from rootward.publish.sinks.slack_blocks import slack_payload
from rootward.publish.sinks.topics import News
from rootward.publish.sinks.wording import Message, findings

_GONE = {"message_not_found", "cant_update_message", "edit_window_closed", "channel_not_found"}
_PASSING_ERRORS = {
    "ratelimited",
    "rate_limited",
    "internal_error",
    "fatal_error",
    "service_unavailable",
    "request_timeout",
}


class SlackWebhookSink(ChatSink):
    def _post(self, message: Message, news: News | None) -> None:
        self._endpoint.request("POST", body=slack_payload(message))


class _Reply(Struct):
    ok: bool
    error: str = ""
    channel: str = ""
    ts: str = ""


class SlackBotSink(ChatSink):
    """Keeps one message up to date. An edit notifies nobody, so news also goes in its thread."""

    def __init__(self, settings: Settings, slack: Slack) -> None:
        super().__init__(settings, slack.api_url, bearer(slack.token))
        self._channel = slack.channel

    def _post(self, message: Message, news: News | None) -> None:
        self._call("chat.postMessage", message, channel=self._channel)

    def _tell(self, news: News) -> Sequence[Sent]:
        # Edits come first because they can be repeated, should a later step fail.
        known = dict.fromkeys(record.message for record in news.records if record.message)
        current = findings(news.members, self._link)
        edited = [place for place in known if self._edit(place, current)]
        if news.occasion == "quiet":
            home = edited[0] if edited else None
        elif edited:
            channel, ts = home = edited[0]
            self._call("chat.postMessage", self._worded(news), channel=channel, thread_ts=ts)
        else:
            reply = self._call("chat.postMessage", self._worded(news), channel=self._channel)
            home = reply.channel, reply.ts
        return [r if r.message in edited else replace(r, message=home) for r in news.records]

    def _edit(self, place: tuple[str, str], message: Message) -> bool:
        """False if the message has been deleted, or may no longer be edited."""
        try:
            self._call("chat.update", message, channel=place[0], ts=place[1])
        except DeliveryError as error:
            if str(error) not in _GONE:
                raise
            return False
        return True

    def _call(self, method: str, message: Message, **place: str | None) -> _Reply:
        body = slack_payload(message) | place
        reply = decoded(self._endpoint.request("POST", f"/{method}", body), _Reply)
        if not reply.ok:
            problem = self._endpoint.error_code(reply.error) or "refused"
            raise DeliveryError(problem, permanent=reply.error not in _PASSING_ERRORS)
        return reply
