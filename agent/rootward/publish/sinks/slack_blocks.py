"""A message in Slack's Block Kit, within its limits and with every name left as text."""

import html
from collections.abc import Iterator, Sequence
from typing import Any

from rootward.publish.sinks.wording import Line, Message, Name, Strong

_HEADER_LENGTH, _SECTION_LENGTH, _NAME_LENGTH = 150, 3000, 240
_SIGNS = {"found": "🔴", "unsure": "🟡", "resolved": "✅", "test": "🔧"}


def slack_payload(message: Message) -> dict[str, Any]:
    title = f"{_SIGNS[message.tone]} {message.title}"
    blocks = [
        {"type": "header", "text": _plain(title, _HEADER_LENGTH)},
        {"type": "section", "text": _plain(message.reason or "-", _SECTION_LENGTH)},
    ]
    lines = [_marked_up(line) for line in message.lines]
    if message.link:
        lines.append(f"<{html.escape(message.link, False).replace('|', '%7C')}|Open the report>")
    # Without `verbatim`, Slack turns a name such as @here or a URL into the real thing.
    blocks += [
        {"type": "section", "text": {"type": "mrkdwn", "text": text, "verbatim": True}}
        for text in _sections(lines)
    ]
    return {
        "text": _escaped(title, _SECTION_LENGTH),
        "blocks": blocks,
        "mrkdwn": False,
        "parse": "none",
        "unfurl_links": False,
        "unfurl_media": False,
    }


def _plain(text: str, length: int) -> dict[str, object]:
    return {"type": "plain_text", "text": _escaped(text, length), "emoji": False}


def _marked_up(line: Line) -> str:
    return "".join(map(_part, line))


def _part(part: str) -> str:
    if isinstance(part, Name):
        # Nothing escapes a backtick, and one would end the span that keeps `*` and `_` literal.
        return "`" + _escaped(part.replace("`", "'"), _NAME_LENGTH) + "`"
    return f"*{part.strip()}* " if isinstance(part, Strong) else part


def _escaped(text: str, length: int) -> str:
    """Cuts between characters, never within the escape of one."""
    whole = html.escape(text, quote=False)
    while _length(whole) > length:
        text = text[:-1]
        whole = html.escape(text, quote=False) + "…"
    return whole


def _length(text: str) -> int:
    """Slack does not say how it counts an emoji, so take the larger count."""
    return len(text.encode("utf-16-le")) // 2


def _sections(lines: Sequence[str]) -> Iterator[str]:
    section = ""
    for line in lines:
        if section and _length(f"{section}\n{line}") > _SECTION_LENGTH:
            yield section
            section = ""
        section = f"{section}\n{line}" if section else line
    if section:
        yield section
