"""How the shop behaves, second by second: load flows down the calls, delay and errors flow up."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from rootward.model.arrays import Floats
from rootward.simulate.shop.layout import MISS_RATIO, SERVICES, VISITS_PER_SECOND, ShopService
from rootward.simulate.shop.scenarios import Fault

PEAK_HOUR = 19
TIMEOUT_SECONDS = 8.0
BACKGROUND_ERRORS = 4e-5
DISK_CHANNELS = 64
FULL = 0.985
"""The utilisation at which a queue is full, and further work is refused."""
LEAK_SECONDS = 1500
"""How long a leak grows before it is felt."""


@dataclass(frozen=True)
class Episode:
    """A fault, and the seconds of the recording that it lasts."""

    fault: Fault
    start: int
    stop: int
    unsteadiness: float
    """How much its strength wanders."""


@dataclass(frozen=True)
class Activity:
    """One service in each second."""

    requests: Floats
    failing: Floats
    """The share of requests that fail, here or in a callee."""
    latency: Floats
    cpu: Floats
    memory: Floats
    collecting: Floats
    """The share of time spent collecting garbage."""
    disk_wait: Floats
    queue: Floats
    connections: Floats


class Shop:
    """The activity of every service, given the faults that some of them have."""

    def __init__(
        self, times: Floats, episodes: Mapping[str, Episode], rng: np.random.Generator
    ) -> None:
        self._rng = rng
        self._seconds = np.arange(len(times), dtype=float)
        self._episodes = {name: episodes.get(name, Episode(Fault(), 0, 0, 0)) for name in SERVICES}
        self._strength = {name: self._course(episode) for name, episode in self._episodes.items()}
        evicted = self._episodes["cache"].fault.evicted * self._saturating("cache")
        self.miss_ratio = 1 - (1 - MISS_RATIO * self._noise(0.05)) * (1 - evicted)
        self._load = self._spread_load(times)
        self.activity: dict[str, Activity] = {}
        for name in reversed(SERVICES):
            self.activity[name] = self._serve(name, SERVICES[name])

    def _noise(self, size: float, seconds: tuple[int, ...] = (5, 30, 240)) -> Floats:
        """A factor near 1 that wanders on several time scales, with occasional larger jumps."""
        total = np.zeros(len(self._seconds))
        for scale in seconds:
            knots = self._rng.standard_t(6, len(total) // scale + 3)
            position = self._seconds / scale + self._rng.random()
            total += np.interp(position, np.arange(len(knots)), knots)
        factor: Floats = np.exp(size * total / np.sqrt(len(seconds)))
        return factor

    def _course(self, episode: Episode) -> Floats:
        """Near 1 during the episode, which sets in and clears within about half a minute."""
        inside = np.minimum(self._seconds - episode.start, episode.stop - self._seconds)
        course: Floats = np.clip(inside / 30, 0, 1) * self._noise(episode.unsteadiness)
        return course

    def _saturating(self, name: str) -> Floats:
        """The strength of a fault that uses something up: it nears 1 and never passes it."""
        return np.tanh(3.5 * self._strength[name])

    def _fan_out(self, caller: str, callee: str) -> Floats | float:
        calls = SERVICES[caller].calls[callee]
        return calls * self.miss_ratio / MISS_RATIO if callee == "catalog-db" else calls

    def _spread_load(self, times: Floats) -> dict[str, Floats]:
        load = {
            name: service.jobs_per_second * self._noise(0.15) for name, service in SERVICES.items()
        }
        day = 1 + 0.3 * np.cos(2 * np.pi * (times / 3600 - PEAK_HOUR) / 24)
        load["web"] = VISITS_PER_SECOND * day * self._noise(0.04)
        for caller, service in SERVICES.items():
            for callee in service.calls:
                load[callee] += load[caller] * self._fan_out(caller, callee) * self._noise(0.02)
        return load

    def _serve(self, name: str, service: ShopService) -> Activity:
        fault, strength, load = self._episodes[name].fault, self._strength[name], self._load[name]
        memory, collecting = self._memory(name, service)

        work = service.cpu * self._noise(0.05)
        busy = load * work / service.cores + 0.02 * self._noise(0.3)
        taken = 1 - (1 - fault.busy_cpu * self._saturating(name)) * (1 - collecting)
        busy += np.maximum(1 - busy, 0) * taken
        access = service.disk * self._noise(0.08) * (1 + fault.slow_disk * strength)
        disk_busy = load * access / DISK_CHANNELS
        cpu_time, disk_wait = _queued(work, busy), _queued(access, disk_busy, DISK_CHANNELS)
        remote = service.remote * self._noise(0.08) * (1 + fault.slow_remote * strength)

        latency = cpu_time + disk_wait + remote
        succeeding = (1 - BACKGROUND_ERRORS) * (1 - np.minimum(fault.errors * strength, 1))
        succeeding /= np.maximum(1, np.maximum(busy, disk_busy))
        connections = np.zeros(len(load))
        for callee in service.calls:
            calls, served = self._fan_out(name, callee), self.activity[callee]
            latency += calls * served.latency
            lost = 1 - (1 - served.failing) * -np.expm1(-TIMEOUT_SECONDS / served.latency)
            # Less than one call a request means that only some requests make the call.
            succeeding *= (1 - np.minimum(calls, 1) * lost) ** np.maximum(calls, 1)
            if callee.endswith("-db"):
                connections += load * calls * served.latency
        return Activity(
            requests=load,
            failing=1 - succeeding,
            latency=latency * self._noise(0.04, (3,)),
            cpu=np.minimum(busy, 1) * service.cores,
            memory=memory,
            collecting=collecting,
            disk_wait=disk_wait,
            queue=load * (cpu_time - work + disk_wait - access),
            connections=connections,
        )

    def _memory(self, name: str, service: ShopService) -> tuple[Floats, Floats]:
        """Bytes in use, and the share of time that goes on collecting garbage."""
        episode, strength = self._episodes[name], self._strength[name]
        fault = episode.fault
        leaked = np.interp(
            self._seconds,
            [episode.start - LEAK_SECONDS, episode.start, episode.stop],
            [0, 0.9 * fault.leak, fault.leak],
            right=0,
        )
        size = 1 + leaked + fault.bloat * strength - fault.evicted * self._saturating(name)
        thrashing = 0.98 * self._saturating(name) * (fault.leak > 0)
        collecting = np.maximum(0.004 * (1 + leaked) * self._noise(0.2), thrashing)
        return service.megabytes * 2**20 * size * self._noise(0.01, (20, 600)), collecting


def _queued(service_time: Floats, utilisation: Floats, servers: int = 1) -> Floats:
    """Time in a queue and being served, by Sakasegawa's approximation to M/M/c."""
    busy = np.minimum(utilisation, FULL)
    total: Floats = service_time * (
        1 + busy ** (np.sqrt(2 * (servers + 1)) - 1) / (servers * (1 - busy))
    )
    return total
