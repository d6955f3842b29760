import sys
from argparse import Namespace
from collections import Counter
from contextlib import suppress
from itertools import chain

from rootward.config.load import load_config
from rootward.config.values import Duration
from rootward.ingest.kafka.backlog import backlog
from rootward.ingest.kafka.source import KafkaSource
from rootward.ingest.recording import recording_to


def run(arguments: Namespace) -> None:
    config = load_config(arguments.config)
    since = Duration.parse(arguments.since or config.baseline_rows * config.step)
    source = KafkaSource(config.kafka, since, Counter())
    batches = backlog(source, config.kafka, Duration.parse(arguments.follow or 0))
    # No file is made until Kafka has answered.
    first, records = list(filter(None, [next(batches, None)])), 0
    with recording_to(arguments.file) as recorder, suppress(KeyboardInterrupt):
        for batch in chain(first, batches):
            recorder.write(batch)
            records += len(batch.values)
    print(f"Recorded {records:,} records in {arguments.file}.", file=sys.stderr)
