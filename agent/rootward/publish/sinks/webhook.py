"""The chat message as plain JSON, for a receiver of the user's own."""

from rootward.config.notify import Webhook
from rootward.publish.sinks.chat import ChatSink
from rootward.publish.sinks.remote import Settings
from rootward.publish.sinks.topics import News
from rootward.publish.sinks.wording import Message, inert


class WebhookSink(ChatSink):
    def __init__(self, settings: Settings, webhook: Webhook) -> None:
        super().__init__(settings, webhook.url, webhook.headers)

    def _post(self, message: Message, news: News | None) -> None:
        members = news.members if news else ()
        body = {
            "event": news.occasion if news else "test",
            "group": news.records[0].topic if news else None,
            "title": inert(message.title),
            "text": inert("\n".join([message.title, *message.plain_lines()])),
            "link": message.link,
            "verdict": members[0] if members else None,
            "incidents": [
                {"id": v.id, "revision": v.revision, "slo": v.slo, "state": v.state}
                for v in members
            ],
        }
        self._endpoint.request("POST", body=body)
