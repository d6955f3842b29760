import os
import sys
import tempfile
import uuid
from argparse import Namespace
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from rootward.case import Case
from rootward.cli.output import Printer
from rootward.config.load import config_from
from rootward.config.schema import Config
from rootward.errors import InputError
from rootward.ingest.recording import batched
from rootward.publish.pages import report_page
from rootward.publish.units import moment
from rootward.replay import Replay
from rootward.simulate import shop
from rootward.status import Status


def run(arguments: Namespace) -> None:
    config, printer = _config(arguments), Printer(arguments.json)
    if arguments.feed:
        from rootward.cli.demo_kafka import feed

        return feed(config, arguments.scenario, arguments.seed)
    recording = shop.simulate(arguments.scenario, arguments.seed)
    printer.remark("Streaming a simulated shop's metrics through the agent, with its call graph.\n")

    def conclude(cases: Mapping[str, Case]) -> None:
        scenario = shop.SCENARIOS[arguments.scenario]
        printer.remark(
            f"What the agent was not told, from {moment(recording.fault_start)}:\n"
            f"  {scenario.description}. The fault was in {scenario.service}.\n"
            f"  The louder one in {scenario.bystander} had nothing to do with it.\n"
        )
        if cases:
            path = _write_report(next(iter(cases.values())), arguments.report)
            print(f"Report: {path.resolve().as_uri()}", file=sys.stderr if arguments.json else None)

    if arguments.kafka:
        from rootward.cli.demo_kafka import through_broker

        return through_broker(config, recording, printer, conclude, serve=arguments.serve)
    replay = Replay(config, shop.CALLS)
    for verdict in replay.verdicts(batched(recording.records(), "the shop")):
        printer.send(verdict)
    conclude(replay.analyst.cases)
    return _serve(config, replay) if arguments.serve else None


def _config(arguments: Namespace) -> Config:
    if arguments.feed and not arguments.kafka:
        raise InputError("--feed needs --kafka HOST:PORT")
    kafka = {
        "brokers": [arguments.kafka or "127.0.0.1:9092"],
        # Topics of its own keep the demo apart from earlier runs and from real verdicts.
        "topics": [arguments.feed or f"rootward.demo.{uuid.uuid4().hex[:8]}"],
        "verdict_topic": "rootward.demo.verdicts",
        "format": "prometheus-json",
    }
    listen = f"127.0.0.1:{arguments.port if arguments.serve else 0}"
    try:
        return config_from({**shop.CONFIG, "kafka": kafka, "http": {"listen": listen}})
    except msgspec.ValidationError:
        raise InputError("--kafka takes HOST:PORT, --port a port and --feed a topic") from None


def _write_report(case: Case, path: Path | None) -> Path:
    if path is None:
        handle, name = tempfile.mkstemp(prefix="rootward-demo-", suffix=".html")
        os.close(handle)
        path = Path(name)
    path.write_text(report_page(case), encoding="utf-8")
    return path


@dataclass
class _Finished:
    """A replay that has ended, as the server sees it."""

    replay: Replay

    def status(self) -> Status:
        verdicts = (case.verdict for case in self.cases().values())
        return Status(self.replay.engine.status(), tuple(v for v in verdicts if not v.resolved))

    def cases(self) -> dict[str, Case]:
        return self.replay.analyst.cases

    def receive(self, notices: Sequence[object]) -> bool:
        return False


def _serve(config: Config, replay: Replay) -> None:
    from rootward.cli.signals import stop_on_signal
    from rootward.web.access import Access
    from rootward.web.app import application
    from rootward.web.server import listen, serving

    listener, stop = listen(config.http.listen), stop_on_signal()
    access = Access(config.http, listener.getsockname())
    with serving(application(_Finished(replay), access), listener):
        print(f"Serving {access.base_url}/ until you press Ctrl-C.", file=sys.stderr, flush=True)
        stop.wait()
