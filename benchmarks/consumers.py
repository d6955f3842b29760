"""The loops that the agent's ingestion is compared with. Each only consumes, parses and stores.

`python benchmarks/consumers.py NAME BROKER TOPIC RECORDS` prints the loop's CPU seconds.
"""

import json
import sys
import time
import uuid


def quix(broker, topic, count):
    from quixstreams import Application
    from quixstreams.models.topics import TopicAdmin, TopicConfig

    # The mock cluster has no admin API to describe the topic with.
    described = TopicConfig(num_partitions=4, replication_factor=1, extra_config={})
    TopicAdmin.inspect_topics = lambda _, topic_names, **__: dict.fromkeys(topic_names, described)

    app = Application(
        broker_address=broker,
        consumer_group=uuid.uuid4().hex,
        auto_offset_reset="earliest",
        loglevel="ERROR",
        auto_create_topics=False,
    )
    latest, seen = {}, 0

    def store(row):
        nonlocal seen
        latest[tuple(row["labels"].items())] = float(row["value"])
        seen += 1
        if seen == count:
            app.stop()

    app.dataframe(app.topic(topic, value_deserializer="json")).update(store)
    yield
    app.run()


def bare(broker, topic, count):
    import msgspec
    import numpy as np
    from confluent_kafka import OFFSET_BEGINNING, Consumer, TopicPartition

    class Record(msgspec.Struct, gc=False):
        labels: msgspec.Raw
        timestamp: str
        value: str

    consumer = Consumer(
        {"bootstrap.servers": broker, "group.id": "x", "fetch.queue.backoff.ms": 10}
    )
    partitions = consumer.list_topics(topic).topics[topic].partitions
    decode, known, latest = msgspec.json.Decoder(Record).decode, {}, np.zeros(1_000_000)
    yield
    consumer.assign([TopicPartition(topic, number, OFFSET_BEGINNING) for number in partitions])
    while count > 0:
        rows = [decode(message.value()) for message in consumer.consume(5000, 0.1)]
        positions = [known.setdefault(bytes(row.labels), len(known)) for row in rows]
        latest[positions] = [float(row.value) for row in rows]
        count -= len(rows)


def plain(broker, topic, count):
    from kafka import KafkaConsumer, TopicPartition

    consumer, latest = (
        KafkaConsumer(bootstrap_servers=broker, max_poll_records=5000, api_version=(2, 1)),
        {},
    )
    consumer.assign([TopicPartition(topic, n) for n in consumer.partitions_for_topic(topic)])
    yield
    consumer.seek_to_beginning()
    while count > 0:
        for records in consumer.poll(100).values():
            for record in records:
                row = json.loads(record.value)
                latest[tuple(row["labels"].items())] = float(row["value"])
            count -= len(records)


if __name__ == "__main__":
    name, broker, topic, count = sys.argv[1:]
    loop = {"quix": quix, "bare": bare, "plain": plain}[name](broker, topic, int(count))
    # Imports and set-up come before the pause, and are not counted.
    next(loop)
    started = time.process_time()
    next(loop, None)
    print(time.process_time() - started)
