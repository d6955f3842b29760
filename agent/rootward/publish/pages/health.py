"""What keeps the agent from seeing an incident, nearest to the source first."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from rootward.model.inventory import Inventory
from rootward.model.status import AgentStatus, InputStatus, KafkaStatus, SloStatus, TopicStatus
from rootward.model.units import moment, span

Cause = Literal[
    "connecting",
    "unreachable",
    "group",
    "standby",
    "topic",
    "format",
    "no_input",
    "old_data",
    "selector",
    "unjudged",
    "learning",
]

# Prometheus too takes a series for stale after five minutes.
_STALE_SECONDS, _STALE_STEPS = 300, 4


class Problem(NamedTuple):
    cause: Cause
    headline: str
    detail: str
    """The facts, and what to check."""


def is_stale(time: float | None, status: InputStatus, now: float) -> bool:
    return time is not None and now - time > max(_STALE_SECONDS, _STALE_STEPS * status.step)


def problems_of(
    status: AgentStatus, slos: Sequence[SloStatus], inventory: Inventory, now: float
) -> list[Problem]:
    """Leaves out what only follows from an earlier one."""
    found: list[Problem] = []
    if kafka := status.kafka:
        if problem := _connection(status, kafka):
            return [problem]
        found += _topics(status.input, kafka)
        if all(slo.unjudged == "no_input" for slo in slos):
            found = found or [_silence(status.input, kafka)]
            return [*found, *(problem for _, problem in _selectors(slos, inventory))]
    selectors = list(_selectors(slos, inventory))
    found += [problem for _, problem in selectors]
    if kafka:
        found += _old_data(status.input, now)
    return [*found, *_unjudged(slos, {name for name, _ in selectors})]


def _connection(status: AgentStatus, kafka: KafkaStatus) -> Problem | None:
    brokers, group = ", ".join(kafka.brokers), kafka.group
    # A replica that the group holds up is not connected either, although the brokers answer.
    is_held_up = group and group.connected and not status.input.kafka_error
    if not (status.input.connected or is_held_up):
        if error := status.input.kafka_error or (group and group.error):
            advice = "Check kafka.brokers, the network, and any TLS and SASL settings."
            detail = f"{advice} The agent keeps trying. The last error was: {error}"
            return Problem("unreachable", f"Can't reach Kafka at {brokers}", detail)
        return Problem("connecting", f"Connecting to Kafka at {brokers}", "Waiting for its answer.")
    if group is None or (status.shards and status.input.connected):
        return None
    if group.error:
        detail = f"Kafka at {brokers} answers, but: {group.error}"
        return Problem("group", f"Can't join the group {group.name}", detail)
    if not (group.settled and status.input.connected):
        detail = "This replica is yet to learn what it owns, or to take that over."
        return Problem("connecting", f"Joining the group {group.name}", detail)
    detail = (
        f"Another replica of the group {group.name} reads the metrics and has the incidents. "
        "This one judges no SLO until it takes over."
    )
    return Problem("standby", "Standing by", detail)


def _topics(status: InputStatus, kafka: KafkaStatus) -> Iterator[Problem]:
    brokers = ", ".join(kafka.brokers)
    if not status.topics:
        detail = f"Kafka at {brokers} lists none that it fits. Check kafka.topic_pattern."
        yield Problem("topic", f"No topic matches {kafka.topic_pattern}", detail)
    for topic in status.topics:
        if reason := status.unreadable.get(topic.name):
            hint = f"; {topic.hint}" if topic.hint else ""
            detail = f"Kafka at {brokers} answers, but {reason}{hint}"
            yield Problem("topic", f"Can't read the topic {topic.name}", _ended(detail))
        elif problem := _format(topic):
            yield problem


def _format(topic: TopicStatus) -> Problem | None:
    if topic.looks_like:
        detail = (
            f"It is read as {topic.format} but looks like {topic.looks_like}. "
            "Check kafka.format and kafka.formats."
        )
        return Problem("format", f"Wrong format for the topic {topic.name}", detail)
    # A router writes marks of its progress even when it has no samples.
    if topic.records and not topic.samples and topic.format != "routed":
        detail = (
            f"It is read as {topic.format}, and no record so far has given one. "
            "The reasons are under “Left out”."
        )
        return Problem("format", f"No usable sample in the topic {topic.name}", detail)
    return None


def _silence(status: InputStatus, kafka: KafkaStatus) -> Problem:
    source = f"the topic {status.topics[0].name}" if len(status.topics) == 1 else "any topic"
    since = f"for {span(status.silent_seconds)}" if status.samples else "since the agent started"
    last = f" The data ends at {moment(status.data_time)}." if status.data_time else ""
    if not (kafka.group and kafka.group.routed):
        advice = "Check what writes the metrics."
    elif status.records and not status.samples:
        advice = (
            "Routers do write to it. Either no scope falls into this replica's partitions, "
            "or they can't use their input, which their log would say."
        )
    else:
        advice = "Check that `rootward route` is running, and read its log."
    detail = f"Kafka answers, but no sample has come from {source} {since}.{last} {advice}"
    return Problem("no_input", "No data is arriving", detail)


def _old_data(status: InputStatus, now: float) -> Iterator[Problem]:
    unread = sum(status.lags.values())
    end = status.row_time if unread else status.data_time
    if end is None or not is_stale(end, status, now):
        return
    age, last = span(now - end), f"The SLOs have been judged up to {moment(end)}."
    if unread:
        yield Problem("old_data", f"Reading {age} behind", f"{last} Records to read: {unread:,}.")
    else:
        advice = "Check what writes the metrics, and its clock."
        yield Problem("old_data", f"The newest data is {age} old", f"{last} {advice}")


def _selectors(slos: Sequence[SloStatus], inventory: Inventory) -> Iterator[tuple[str, Problem]]:
    blind = {slo.name for slo in slos if _lacks_series(slo)}
    # The inventory may be older than the SLO's first series.
    blind -= {slo.name for slo in slos if slo.unjudged is None}
    for one in inventory.unmatched:
        if one.slo in blind and not one.counts_errors:
            detail = _ended(
                f"Nothing fits {one.selector}: {one.hint or 'check it against the metrics'}"
            )
            yield one.slo, Problem("selector", f"The SLO {one.slo} matches no series", detail)


def _lacks_series(slo: SloStatus) -> bool:
    if slo.unjudged == "no_input":
        return not slo.matched
    return slo.unjudged in ("no_series", "no_samples")


def _unjudged(slos: Sequence[SloStatus], explained: set[str]) -> Iterator[Problem]:
    def share(count: int) -> str:
        return "The SLO" if len(slos) == 1 else f"{count:,} of {len(slos):,} SLOs"

    reasons = [slo.unjudged for slo in slos if slo.unjudged and slo.name not in explained]
    learning = reasons.count("learning")
    if blind := len(reasons) - learning:
        detail = "Such an SLO can neither fire nor resolve. The reason is beside it below."
        yield Problem("unjudged", f"{share(blind)} can't be judged", detail)
    if learning:
        headline = f"{share(learning)} {'is' if learning == 1 else 'are'} still learning"
        yield Problem("learning", headline, "An SLO can't fire until it has seen enough data.")


def _ended(sentence: str) -> str:
    return sentence if sentence.endswith("?") else f"{sentence}."
