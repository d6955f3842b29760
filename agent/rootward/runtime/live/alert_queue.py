"""Holds outside alerts until the engine has the rows to explain them."""

import logging
import queue
from collections import Counter

from rootward.config.schema import Config
from rootward.engine.engine import Engine
from rootward.engine.jobs import Job
from rootward.ingest.alertmanager import Notice
from rootward.model.alert import Alert
from rootward.throttle import Throttle

log = logging.getLogger(__name__)

MOST_ALERTS = 1000
# Alertmanager repeats every four hours by default. An alert that it doesn't repeat has ended.
_LIFETIME_SECONDS = 4.5 * 3600


class AlertQueue:
    def __init__(self, config: Config, engine: Engine) -> None:
        self._engine, self._step = engine, config.step
        self._patience = config.lateness_seconds + 3 * config.step
        self._inbox: queue.Queue[Notice] = queue.Queue(MOST_ALERTS)
        self._waiting: dict[str, tuple[Alert, float]] = {}
        self._heard: dict[str, float] = {}
        self._ended: dict[str, float] = {}
        """When each lately resolved alert had started, to know a delayed repeat from a new one."""
        self._throttle = Throttle()
        self.counts: Counter[str] = Counter()

    def receive(self, notice: Notice) -> bool:
        """Safe to call from any thread. False if there is no room."""
        try:
            self._inbox.put_nowait(notice)
        except queue.Full:
            return False
        return True

    def jobs(self, now: float, *, catching_up: bool, silent: bool) -> list[Job]:
        jobs = []
        for _ in range(self._inbox.qsize()):
            jobs += self._note(self._inbox.get(), now)
        for key, (alert, since) in list(self._waiting.items()):
            has_rows = (self._engine.store.time or 0) >= alert.started + self._step
            if not catching_up and (has_rows or silent or now - since > self._patience):
                del self._waiting[key]
                jobs += self._open(alert)
        heard = {alert.key: self._heard.get(alert.key, now) for alert in self._engine.alerts()}
        self._heard = heard
        for key in [key for key, when in heard.items() if now - when > _LIFETIME_SECONDS]:
            jobs += self._engine.alert_ended(key)
        return jobs

    def _note(self, notice: Notice, now: float) -> list[Job]:
        alert, key = notice.alert, notice.alert.key
        if not notice.firing:
            self._waiting.pop(key, None)
            self._ended[key] = alert.started
            if len(self._ended) > MOST_ALERTS:
                del self._ended[next(iter(self._ended))]
            return self._engine.alert_ended(key)
        if key in self._heard or key in self._waiting or self._ended.get(key) == alert.started:
            self.counts["repeat"] += 1
            self._heard[key] = now
        elif len(self._heard) + len(self._waiting) >= MOST_ALERTS:
            self.counts["too_many"] += 1
        else:
            self._waiting[key] = alert, now
        return []

    def _open(self, alert: Alert) -> list[Job]:
        jobs = self._engine.alert_fired(alert)
        self.counts["unmapped" if jobs is None else "explained"] += 1
        if jobs is None and self._throttle.allows():
            log.warning("the alert %r names no SLO or service that has data", alert.name[:200])
        return jobs or []
