"""What happened at an entity, as far as its own series show."""

from typing import NamedTuple

from rootward.diagnose.candidates.candidate import Candidate
from rootward.diagnose.candidates.load import LEAST_GROWTH
from rootward.diagnose.scene import Scene
from rootward.diagnose.screen import CLEAR_SIZE
from rootward.model.verdict import AT_OR_BEHIND
from rootward.topology.kinds import resource_of

LEAST_FACTOR = 1.5
LONGEST_LEAD_SECONDS = 900
"""A change of config that is older than this has proved harmless."""

_BY_PRECEDENCE = (
    "oom_kill",
    "crash_loop",
    "rollout",
    "down",
    "memory_leak",
    "cache_misses",
    "cpu_throttling",
    "config_change",
    "network",
    "saturation",
    "pool_exhausted",
    "lock_contention",
)
"""Each can bring about the signs of those after it."""


class Finding(NamedTuple):
    name: str
    series: tuple[int, ...] = ()


def finding_for(scene: Scene, candidate: Candidate) -> Finding:
    if candidate.finding:
        return Finding(candidate.finding, candidate.series)
    incident = scene.incident
    own = incident.owner == candidate.via
    for name in _BY_PRECEDENCE:
        if name == "rollout" and candidate.name in scene.rollouts:
            return Finding(name)
        signs = [at for at in incident.signs_of(name) if own[at] and _shows(scene, name, at)]
        if signs:
            return Finding(name, (signs[0],))
        if name == "down" and incident.silent[own].any():
            return Finding(name)
    return Finding(AT_OR_BEHIND)


def _shows(scene: Scene, finding: str, at: int) -> bool:
    incident = scene.incident
    seen, split = incident.seen, incident.split
    before, after = seen.before[at], seen.after[at]
    # Callers that retry add to its load, whatever is wrong with it.
    load = max(scene.traffic.growth(incident.owner[at]) or 1, 1)
    is_lasting = seen.rare[at] >= 0.5
    match finding:
        case "oom_kill" | "crash_loop":
            return True
        case "rollout":
            # Scaling changes a Deployment's generation too, so only a stuck rollout counts here.
            return bool(is_lasting and before == 0)
        case "down":
            return bool(is_lasting and 0 in (before, after))
        case "config_change":
            lead = split.time_of(0) - split.time_of(seen.onset[at])
            return bool(is_lasting and lead <= LONGEST_LEAD_SECONDS)
        case "pool_exhausted":
            # More is in use whenever requests are slow. It is exhausted when they begin to queue.
            return bool(is_lasting and 0 in (before, after))
        case "cpu_throttling" if load >= LEAST_GROWTH:
            changes = incident.signs_of("config_change")
            return bool((incident.owner[changes] == incident.owner[at]).any())
        case "saturation" if resource_of(incident.series[at].metric) == "memory":
            # Waiting requests hold memory, and using more of it slows nothing.
            return False
    is_large = max(before, after) >= LEAST_FACTOR * load * min(before, after)
    return bool(is_lasting and is_large and incident.size[at] >= CLEAR_SIZE)
