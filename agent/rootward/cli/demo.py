import threading
import time
import uuid
from argparse import Namespace
from collections.abc import Iterable

import msgspec

from rootward.cli.output import Printer
from rootward.config.load import config_from
from rootward.config.schema import Config
from rootward.errors import InputError
from rootward.ingest.recording import batched
from rootward.publish.units import moment
from rootward.replay import Replay
from rootward.simulate import shop


def run(arguments: Namespace) -> None:
    printer, scenario = Printer(arguments.json), shop.SCENARIOS[arguments.scenario]
    config = _config(arguments.kafka or "127.0.0.1:9092")
    recording = shop.simulate(arguments.scenario, arguments.seed)
    printer.remark("Streaming a simulated shop's metrics through the agent...\n")
    if arguments.kafka:
        _through_broker(config, recording.records(), printer)
    else:
        for verdict in Replay(config).verdicts(batched(recording.records(), "the shop")):
            printer.send(verdict)
    printer.remark(
        f"What the agent was not told, from {moment(recording.fault_start)}: "
        f"{scenario.description}\n"
        f"The fault was in {scenario.service}; the louder one in {scenario.bystander} was a decoy."
    )


def _config(broker: str) -> Config:
    kafka = {
        "brokers": [broker],
        # Topics of its own keep the demo apart from earlier runs and from real verdicts.
        "topics": [f"rootward.demo.{uuid.uuid4().hex[:8]}"],
        "verdict_topic": "rootward.demo.verdicts",
        "format": "prometheus-json",
    }
    try:
        return config_from({**shop.CONFIG, "kafka": kafka, "http": {"listen": "127.0.0.1:0"}})
    except msgspec.ValidationError:
        raise InputError(f"--kafka takes HOST:PORT, not {broker!r}") from None


def _through_broker(config: Config, records: Iterable[bytes], printer: Printer) -> None:
    from kafka.errors import KafkaError

    from rootward.publish.kafka_sink import new_producer
    from rootward.service import Service

    try:
        producer = new_producer(
            config.kafka, linger_ms=100, batch_size=256 * 1024, compression_type="gzip"
        )
        sent = [producer.send(config.kafka.topics[0], record) for record in records]
        producer.close()
        total = sum(future.get() is not None for future in sent)
    except KafkaError as error:
        raise InputError(f"cannot write to {config.kafka.brokers[0]}: {error}") from None

    service, stop = Service(config, [printer]), threading.Event()

    def stop_when_done() -> None:
        while not stop.is_set():
            time.sleep(0.2)
            status = service.status()
            settled = status.input.records >= total and status.input.silent_seconds > 3
            if settled and not status.jobs_waiting:
                stop.set()

    threading.Thread(target=stop_when_done, daemon=True).start()
    service.run(stop)
