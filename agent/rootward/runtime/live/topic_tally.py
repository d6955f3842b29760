"""What has come from each topic, and what keeps the rest from coming."""

from collections import Counter

from rootward.baseline.samples import Samples
from rootward.config.kafka import Kafka
from rootward.ingest.batch import Batch
from rootward.ingest.intake import Intake
from rootward.ingest.kafka.source import KafkaSource
from rootward.model.status import TopicStatus


class TopicTally:
    def __init__(self, kafka: Kafka, source: KafkaSource, intake: Intake) -> None:
        self._kafka, self._source, self._intake = kafka, source, intake
        self._records: Counter[str] = Counter()
        self._samples: Counter[str] = Counter()
        self._sample_times: dict[str, float] = {}

    def count(self, batch: Batch, samples: Samples) -> None:
        topic = batch.source.topic
        self._records[topic] += len(batch.values)
        self._samples[topic] += samples.size
        if samples.size:
            self._sample_times[topic] = float(samples.times.max())

    def statuses(self) -> tuple[TopicStatus, ...]:
        source = self._source
        partitions = Counter(at.topic for at in source.partitions)
        return tuple(
            TopicStatus(
                name=name,
                format=self._kafka.format_of(name),
                partitions=partitions[name],
                records=self._records[name],
                samples=self._samples[name],
                sample_time=self._sample_times.get(name),
                looks_like=self._intake.misread.get(name),
                hint=source.hints.get(name),
            )
            for name in sorted({*self._kafka.topics, *partitions, *source.unreadable})
        )
