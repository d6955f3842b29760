import os
import sys
import tempfile
import uuid
from argparse import Namespace
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from rootward.cli.output import Printer
from rootward.cli.report_path import check_report_path
from rootward.config.load import config_from
from rootward.config.schema import Config
from rootward.ingest.recording import batched
from rootward.model.errors import InputError
from rootward.model.report import Report
from rootward.model.status import AgentStatus
from rootward.model.units import moment
from rootward.publish.pages import report_page
from rootward.runtime.replay import Replay
from rootward.simulate import crash_loop
from rootward.simulate.cluster import shop
from rootward.simulate.cluster.runs import shop_run
from rootward.simulate.recording import NEW_YEAR_AFTERNOON, Recording
from rootward.survival.tracking.finding import Finding

if TYPE_CHECKING:
    from rootward.runtime.web.app import Agent

Conclusion = Callable[["Agent"], None]


def run(arguments: Namespace) -> None:
    check_report_path(arguments.report)
    printer, is_shop = Printer(arguments.json), arguments.scenario in shop.SCENARIOS
    config = _config(arguments, shop.CONFIG if is_shop else crash_loop.CONFIG)
    if arguments.feed:
        from rootward.cli.demo_kafka import feed

        return feed(config, partial(_shop_run, arguments))
    recording, conclude = (_shop if is_shop else _crash_loop)(arguments, printer)
    if arguments.kafka:
        from rootward.cli.demo_kafka import through_broker

        return through_broker(config, recording, printer, conclude, serve=arguments.serve)
    replay = Replay(config)
    for verdict in replay.verdicts(batched(recording.records(), "the demo")):
        printer.send(verdict)
    finished = _Finished(replay, replay.findings())
    conclude(finished)
    return _serve(config, finished) if arguments.serve else None


def _shop_run(arguments: Namespace, end: float = NEW_YEAR_AFTERNOON) -> Recording:
    # The SLOs are on the applications' own metrics.
    exporters = {"applications", *arguments.exporters}
    return shop_run(arguments.scenario, arguments.seed, end, exporters)


def _shop(arguments: Namespace, printer: Printer) -> tuple[Recording, Conclusion]:
    recording = _shop_run(arguments)
    printer.remark("Streaming a simulated shop's metrics through the agent.\n")

    def conclude(agent: "Agent") -> None:
        scenario = shop.SCENARIOS[arguments.scenario]
        printer.remark(
            f"What the agent was not told, from {moment(recording.fault_start)}:\n"
            f"  {scenario.description}. The fault was in {scenario.fault.service}.\n"
            f"  The louder one in {scenario.bystander} had nothing to do with it.\n"
        )
        if reports := agent.reports():
            _write_report(report_page(next(iter(reports.values()))), arguments)

    return recording, conclude


def _crash_loop(arguments: Namespace, printer: Printer) -> tuple[Recording, Conclusion]:
    from rootward.publish.pages.finding import lifetimes_page

    recording = crash_loop.simulate(arguments.seed)
    printer.remark("Streaming three hours of a simulated fleet of pods through the agent.\n")

    def conclude(agent: "Agent") -> None:
        [finding] = agent.findings()
        printer.show(finding)
        printer.remark(
            "What the agent was not told:\n"
            "  The new image takes more memory from the start, and memory is what ends a pod.\n"
            "  The new image also logs more, which has nothing to do with it.\n"
        )
        _write_report(lifetimes_page(finding), arguments)

    return recording, conclude


def _config(arguments: Namespace, settings: Mapping[str, object]) -> Config:
    if arguments.feed and not arguments.kafka:
        raise InputError("--feed needs --kafka HOST:PORT")
    if arguments.feed and arguments.scenario not in shop.SCENARIOS:
        raise InputError(f"--feed plays the shop's scenarios, and not {arguments.scenario}")
    kafka = {
        "brokers": [arguments.kafka or "127.0.0.1:9092"],
        # Topics of its own keep the demo apart from earlier runs and from real verdicts.
        "topics": [arguments.feed or f"rootward.demo.{uuid.uuid4().hex[:8]}"],
        "verdict_topic": "rootward.demo.verdicts",
        "graph_topic": "rootward.demo.graphs",
        "format": "prometheus-json",
    }
    listen = f"127.0.0.1:{arguments.port if arguments.serve else 0}"
    try:
        return config_from({**settings, "kafka": kafka, "http": {"listen": listen}})
    except msgspec.ValidationError:
        raise InputError("--kafka takes HOST:PORT, --port a port and --feed a topic") from None


def _write_report(page: str, arguments: Namespace) -> None:
    if (path := arguments.report) is None:
        handle, name = tempfile.mkstemp(prefix="rootward-demo-", suffix=".html")
        os.close(handle)
        path = Path(name)
    path.write_text(page, encoding="utf-8")
    print(f"Report: {path.resolve().as_uri()}", file=sys.stderr if arguments.json else None)


@dataclass
class _Finished:
    """A replay that has ended, as the server sees it."""

    replay: Replay
    found: Sequence[Finding]

    def status(self) -> AgentStatus:
        verdicts = (report.verdict for report in self.reports().values())
        firing = tuple(verdict for verdict in verdicts if not verdict.resolved)
        graphs = tuple(finding.summary() for finding in self.found)
        return AgentStatus(self.replay.engine.status(), firing, graphs=graphs)

    def findings(self) -> Sequence[Finding]:
        return self.found

    def reports(self) -> dict[str, Report]:
        return self.replay.analyst.reports

    def receive(self, notices: Sequence[object]) -> bool:
        return False


def _serve(config: Config, finished: _Finished) -> None:
    from rootward.cli.signals import stop_on_signal
    from rootward.runtime.web.access import Access
    from rootward.runtime.web.app import application
    from rootward.runtime.web.server import listen, serving

    listener, stop = listen(config.http.listen), stop_on_signal()
    access = Access(config.http, listener.getsockname())
    with serving(application(finished, access), listener):
        print(f"Serving {access.base_url}/ until you press Ctrl-C.", file=sys.stderr, flush=True)
        stop.wait()
