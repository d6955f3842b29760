"""Sinks that people read: one message for one cause, and one more when it is over."""

from collections.abc import Mapping, Sequence

from rootward.model.verdict import Verdict
from rootward.publish.delivery.sink import Delivery, Sent
from rootward.publish.sinks.remote import RemoteSink
from rootward.publish.sinks.topics import News, next_news
from rootward.publish.sinks.wording import TEST, Message, findings, resolution


class ChatSink(RemoteSink):
    pages = True
    pace_seconds = 1.0
    """Slack's limit, and within Teams'. A plain webhook often leads to one of them."""

    def pack(self, waiting: Sequence[Verdict], sent: Mapping[str, Sent]) -> Delivery:
        news = next_news(waiting, sent)
        return Delivery(news.taken, news.records, lambda: self._tell(news))

    def send_test(self) -> None:
        self._post(TEST, None)

    def _tell(self, news: News) -> Sequence[Sent]:
        if news.occasion != "quiet":
            self._post(self._worded(news), news)
        return news.records

    def _worded(self, news: News) -> Message:
        if news.occasion == "resolved":
            return resolution(news.members, self._link)
        return findings(news.members, self._link, update=news.occasion == "changed")

    def _post(self, message: Message, news: News | None) -> None:
        raise NotImplementedError
