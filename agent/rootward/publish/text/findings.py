"""What happened, and what to check next. The terminal, the pages and chat all say this."""

import re
from typing import NamedTuple

from rootward.model.brevity import shortened
from rootward.model.series import Series, Signal
from rootward.model.units import clock
from rootward.model.verdict import AT_OR_BEHIND, Need, RankedService, Verdict
from rootward.publish.text.cause import subject, title, versions
from rootward.publish.text.course import is_over
from rootward.topology.kinds import signal_of


class Words(NamedTuple):
    state: str
    """It follows "cart is" or "cart was"."""
    next_step: str
    """It holds no name, so it needs no escaping."""


FINDINGS = {
    "rollout": Words("in trouble on a new version", "Roll it back, or stop the rollout."),
    "config_change": Words(
        "in trouble after a change to its configuration",
        "See what changed in its ConfigMap, limits or spec, and revert that.",
    ),
    "oom_kill": Words(
        "being OOM-killed", "Raise its memory limit for now, then find out what takes the memory."
    ),
    "crash_loop": Words(
        "crashing again and again", "Read the last lines that a crashed container logged."
    ),
    "down": Words(
        "down", "Check its events and whether it can be reached, then restart or replace it."
    ),
    "cpu_throttling": Words("being CPU-throttled", "Raise its CPU limit, or add replicas."),
    "saturation": Words(
        "short of a resource", "Find out what is using the resource up, or give it more."
    ),
    "memory_leak": Words(
        "running out of memory", "Take a heap profile, then restart it to gain time."
    ),
    "cache_misses": Words(
        "missing on many more lookups",
        "Check whether it was flushed, restarted or is evicting, and shield the store behind it.",
    ),
    "lock_contention": Words("waiting for locks", "Find the session that holds the lock."),
    "pool_exhausted": Words(
        "out of pooled connections",
        "Look for connections that are leaked or held long, or enlarge the pool.",
    ),
    "noisy_neighbour": Words(
        "starving the other pods on its node", "Give it a limit, or move it off the node."
    ),
    "network": Words("losing packets", "Move work away from it, then check its network."),
    "retry_storm": Words(
        "sending far more calls for each request", "Cut its retries, or add a backoff."
    ),
    "traffic_surge": Words(
        "far above its usual level",
        "See where the requests come from, then scale out or shed load.",
    ),
    AT_OR_BEHIND: Words(
        "the first place to show the trouble",
        "Its metrics don't show why. Check its logs, and anything unmonitored that it calls.",
    ),
}
_UNEXPLAINED = {
    "dependency": "It is not monitored. Check its status page, and the network on the way to it.",
    "node": "Its own metrics don't show why. Drain it, then check its system log.",
    "zone": "Its own metrics don't show why. Move traffic out, and check the provider's status.",
}
_SYMPTOMS = {Signal.LATENCY: "slow", Signal.ERRORS: "failing requests"}
_WORSE = 1.2
"""The multiple from which a latency or a count of failures is called a symptom."""
_SHORTAGES = {
    r"memory": "short of memory",
    r"disk|i/o|iowait": "held up by its disk",
    r"cpu|load average": "short of CPU",
}
_SETTLED_BY: dict[Need, str] = {
    "call_graph": "A call graph would settle it: give one in the config or with --graph, or send "
    "the metrics of a mesh or of traces. Until then, check the leads in order.",
    "history": "More history from before the incident would settle it.",
    "later_samples": "The next samples of those services should settle it.",
    "more_metrics": "Metrics of the stores, hosts and outside services behind it would settle it. "
    "Until then, check logs and recent changes.",
    "clearer_change": "A larger or longer change would settle it, as would an outcome that shows "
    "the trouble more plainly.",
}


def account_of(verdict: Verdict) -> str:
    """The sentence to lead with: what happened at the cause, or why none is named."""
    return _sentence(verdict.ranking[0], verdict) if verdict.status == "found" else verdict.reason


def next_step(verdict: Verdict) -> str | None:
    """None once there is nothing left to do."""
    if verdict.state == "resolved":
        return None
    if verdict.status != "found":
        return verdict.needs and _SETTLED_BY[verdict.needs]
    cause = verdict.ranking[0]
    words = FINDINGS.get(cause.finding)
    if cause.finding == AT_OR_BEHIND and cause.kind in _UNEXPLAINED:
        return _UNEXPLAINED[cause.kind]
    return words and words.next_step


def what_happened(entry: RankedService, verdict: Verdict) -> str | None:
    """For any entry but the one that `account_of` is about, if it has a finding."""
    is_told = verdict.status == "found" and entry == verdict.ranking[0]
    is_plain = entry.finding == AT_OR_BEHIND and entry.role != "cause"
    if is_told or is_plain or (entry.finding == "rollout" and entry.role != "cause"):
        return None
    return _sentence(entry, verdict)


def _sentence(entry: RankedService, verdict: Verdict) -> str:
    onsets = (verdict.onset, *(evidence.onset for evidence in entry.evidence[:1]))
    began = min((onset for onset in onsets if onset is not None), default=None)
    details = [f"{entry.pods} pods"] if (entry.pods or 0) > 1 else []
    if began is not None:
        details.append(f"{'from' if is_over(verdict) else 'since'} {clock(began)}")
    sentence = f"{shortened(subject(entry))} {'was' if is_over(verdict) else 'is'} {_state(entry)}"
    return f"{sentence} ({', '.join(details)})." if details else f"{sentence}."


def _state(entry: RankedService) -> str:
    if entry.finding not in FINDINGS:
        # A later release may have stored it.
        return "in trouble: " + " ".join(re.findall(r"[^\W_]+", entry.finding[:80]))
    state, lead = FINDINGS[entry.finding].state, next(iter(entry.evidence), None)
    symptom = None
    if lead and lead.after is not None and lead.after > _WORSE * (lead.before or 0):
        symptom = _SYMPTOMS.get(signal_of(Series(lead.name, entry.service, lead.series)))
    if entry.finding == "rollout" and entry.rollout:
        new = shortened(versions(entry.rollout)[1])
        return f"{symptom or 'in trouble'} on its new version, {new}"
    if entry.finding == "saturation" and lead:
        said = f"{title(lead).partition(' (')[0]} {lead.series.partition('{')[0]}".lower()
        return next((one for words, one in _SHORTAGES.items() if re.search(words, said)), state)
    if entry.finding == AT_OR_BEHIND and entry.kind in ("node", "zone"):
        return "where pods fare worse than their siblings elsewhere"
    return (entry.finding == AT_OR_BEHIND and symptom) or state
