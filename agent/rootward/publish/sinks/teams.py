"""Microsoft Teams, through a Workflows webhook that posts an Adaptive Card."""

import json
import re
from collections.abc import Sequence
from typing import Any

from rootward.publish.sinks.chat import ChatSink
from rootward.publish.sinks.topics import News
from rootward.publish.sinks.wording import Line, Message, Name, Strong

# Teams takes about 28 KB, with what the workflow adds.
_MOST_BYTES = 24_000
_COLOURS = {"found": "Attention", "unsure": "Warning", "resolved": "Good", "test": "Default"}


class TeamsSink(ChatSink):
    def _post(self, message: Message, news: News | None) -> None:
        lines = list(message.lines)
        while len(json.dumps(payload := _payload(message, lines))) > _MOST_BYTES and lines:
            lines.pop()
        self._endpoint.request("POST", body=payload)


def _payload(message: Message, lines: Sequence[Line]) -> dict[str, Any]:
    title = _run(message.title, weight="Bolder", size="Medium", color=_COLOURS[message.tone])
    body = [_block([title]), _block([_run(message.reason or "-")])]
    body += [
        _block([_styled(part) for part in line], "Small" if isinstance(line[0], Strong) else "None")
        for line in lines
    ]
    button = {"type": "Action.OpenUrl", "title": "Open the report", "url": message.link}
    card = {
        "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
        "type": "AdaptiveCard",
        "version": "1.2",
        "msteams": {"width": "full"},
        "body": body,
        "actions": [button] if message.link else [],
    }
    kind = "application/vnd.microsoft.card.adaptive"
    attachment = {"contentType": kind, "contentUrl": None, "content": card}
    return {"type": "message", "attachments": [attachment]}


def _block(runs: list[dict[str, str]], spacing: str = "Small") -> dict[str, object]:
    """Unlike a TextBlock, this does not read its text as Markdown."""
    return {"type": "RichTextBlock", "inlines": runs, "spacing": spacing}


def _styled(part: str) -> dict[str, str]:
    if isinstance(part, Name):
        return _run(part, fontType="Monospace")
    return _run(part, weight="Bolder") if isinstance(part, Strong) else _run(part)


def _run(text: str, **style: str) -> dict[str, str]:
    # Cards expand {{DATE(...)}} in any text, and Teams reads <at> as a mention.
    literal = re.sub(r"\{(?=\{)", "{ ", text).replace("<", "\u2039").replace(">", "\u203a")
    return {"type": "TextRun", "text": literal, **style}
