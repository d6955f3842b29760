"""Which incidents share one chat message, and when there is something new to say."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from rootward.model.verdict import Verdict
from rootward.publish.delivery.sink import Sent
from rootward.publish.sinks.advice import advice_of, cause_of, details_of, suspects_of

TOGETHER_SECONDS = 900

Occasion = Literal["opened", "changed", "resolved", "quiet"]


@dataclass(frozen=True)
class News:
    occasion: Occasion
    """`quiet` is worth an edit, where that is possible, but no new message."""
    members: Sequence[Verdict]
    """The one that speaks for them all comes first."""
    taken: Sequence[Verdict]
    """The waiting verdicts that this accounts for."""
    records: Sequence[Sent]


@dataclass(eq=False)
class _Topic:
    key: str
    announced: bool = False
    advice: tuple[str, ...] = ()
    corrects: bool = False
    """It has taken in incidents of which another message says something else."""
    members: dict[str, Verdict] = field(default_factory=dict)

    def ordered(self) -> list[Verdict]:
        return sorted(self.members.values(), key=_precedence)

    def firing(self, besides: Verdict | None = None) -> list[Verdict]:
        return [v for v in self.members.values() if v.state == "firing" and v is not besides]


def next_news(waiting: Sequence[Verdict], sent: Mapping[str, Sent]) -> News:
    """The news of the topic to which the first waiting verdict belongs."""
    # Scopes have baselines of their own, and one name may be a different service in each.
    scope = waiting[0].scope
    waiting = [verdict for verdict in waiting if verdict.scope == scope]
    sent = {key: record for key, record in sent.items() if record.verdict.scope == scope}
    topics = _open_topics(sent)
    homes = {key: topic for topic in topics for key in topic.members}
    for verdict in waiting:
        if verdict.id in homes:
            homes[verdict.id].members[verdict.id] = verdict
    # Those with a cause go first, so that the others find their topics.
    for verdict in sorted(waiting, key=_precedence):
        if verdict.id not in homes:
            _best_topic(verdict, topics, _new_topic(verdict)).members[verdict.id] = verdict
        elif _names_another_cause(verdict, sent[verdict.id].verdict):
            _reconsider(verdict, topics)
    topic = next(topic for topic in topics if waiting[0].id in topic.members)
    members = topic.ordered()
    occasion, advice = _occasion(topic, members[0])
    records = [
        Sent(
            verdict=verdict,
            topic=topic.key,
            advice=advice,
            message=_message_of(verdict, topic, sent),
        )
        for verdict in members
    ]
    return News(occasion, members, [v for v in waiting if v.id in topic.members], records)


def _open_topics(sent: Mapping[str, Sent]) -> list[_Topic]:
    topics: dict[str, _Topic] = {}
    for record in sent.values():
        topic = topics.setdefault(record.topic, _Topic(record.topic, True, record.advice))
        topic.members[record.verdict.id] = record.verdict
    return [topic for topic in topics.values() if topic.firing()]


def _new_topic(verdict: Verdict) -> _Topic:
    return _Topic(f"{verdict.id}#{verdict.revision}")


def _best_topic(verdict: Verdict, topics: list[_Topic], otherwise: _Topic) -> _Topic:
    """The topic that it fits, or else `otherwise`, which is then among `topics`."""
    fitting = [topic for topic in topics if topic is not otherwise and _fits(verdict, topic)]
    if fitting:
        return min(fitting, key=lambda topic: cause_of(topic.ordered()[0]) is None)
    if otherwise not in topics:
        topics.append(otherwise)
    return otherwise


def _names_another_cause(verdict: Verdict, before: Verdict) -> bool:
    return verdict.state == "firing" and cause_of(verdict) not in (None, cause_of(before))


def _reconsider(verdict: Verdict, topics: list[_Topic]) -> None:
    """Moves an announced incident whose cause has changed, if it now belongs elsewhere."""
    home = next(topic for topic in topics if verdict.id in topic.members)
    others = home.firing(besides=verdict)
    disagrees = any(cause_of(other) not in (None, cause_of(verdict)) for other in others)
    del home.members[verdict.id]
    target = _best_topic(verdict, topics, _new_topic(verdict) if disagrees else home)
    target.members[verdict.id] = verdict
    if target is not home and not others:
        target.members |= home.members
        home.members = {}
        target.corrects = True
    target.corrects |= not target.announced


def _fits(verdict: Verdict, topic: _Topic) -> bool:
    if topic.announced and not (topic.firing() and verdict.state == "firing"):
        return False
    if not any(_together(verdict, member) for member in topic.members.values()):
        return False
    lead = min(topic.members.values(), key=_precedence)
    cause, theirs = cause_of(verdict), cause_of(lead)
    if cause == theirs:
        return True
    if cause is None:
        # A message yet to be written can list it. Otherwise an unrelated breach would go unsaid.
        return not topic.announced or theirs in suspects_of(verdict)
    return theirs is None and (cause in suspects_of(lead) or not lead.ranking)


def _together(one: Verdict, other: Verdict) -> bool:
    """A slow burn fires long after a fast one, but has the same onset."""
    pairs = ((one.onset, other.onset), (one.alerted, other.alerted))
    return any(a is not None and b is not None and abs(a - b) <= TOGETHER_SECONDS for a, b in pairs)


def _occasion(topic: _Topic, lead: Verdict) -> tuple[Occasion, tuple[str, ...]]:
    advice = advice_of(lead)
    if not topic.firing():
        return "resolved", advice
    if topic.corrects:
        return "changed", advice
    if not topic.announced:
        return "opened", advice
    if advice[:1] == topic.advice[:1]:
        # A detail or second cause that comes and goes is said once.
        added = tuple(item for item in advice if item not in topic.advice)
        return ("changed" if added else "quiet"), topic.advice + added
    if not advice and topic.advice[0] in suspects_of(lead)[:1]:
        return "quiet", topic.advice
    return "changed", advice


def _message_of(
    verdict: Verdict, topic: _Topic, sent: Mapping[str, Sent]
) -> tuple[str, str] | None:
    """An incident keeps its message, unless that still speaks for others."""
    record = sent.get(verdict.id)
    if record is None or record.topic == topic.key:
        return record.message if record else None
    left_behind = any(
        other.topic == record.topic and key not in topic.members for key, other in sent.items()
    )
    return None if left_behind else record.message


def _precedence(verdict: Verdict) -> tuple[object, ...]:
    first = verdict.ranking[0] if verdict.ranking else None
    return (
        verdict.status != "found",
        verdict.state != "firing",
        first is None,
        not (first and details_of(first)),
        verdict.alerted or 0,
        verdict.id,
    )
