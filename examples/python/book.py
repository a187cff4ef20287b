"""Books one place over Kafka and prints how it ended: book.py USER SLOT SUBTOTAL CURRENCY"""

import os
import sys
import time
import uuid
from datetime import datetime, timezone
from pathlib import Path

from confluent_kafka import Consumer, Producer, TopicPartition
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

PREFIX = os.environ.get("PAVANE_TOPIC_PREFIX", "pavane.")
KAFKA = {"bootstrap.servers": os.environ["PAVANE_KAFKA_BROKERS"], "log_level": 4}
REGISTRY = SchemaRegistryClient({"url": os.environ["PAVANE_SCHEMA_REGISTRY_URL"]})
SCHEMA = (Path(__file__).resolve().parents[2] / "schemas" / "booking-requested.avsc").read_text()
TIMEOUT = 60


def new_request(user, slot, subtotal, currency):
    """To retry, send the same request again: the ids make a repeat harmless."""
    return {
        "eventId": str(uuid.uuid4()),
        "occurredAt": datetime.now(timezone.utc),
        "bookingId": str(uuid.uuid4()),
        "userId": user,
        "slotId": slot,
        "quantity": 1,
        "subtotal": int(subtotal),
        "currency": currency,
    }


def publish(request):
    topic = PREFIX + "booking-requested"
    value = AvroSerializer(REGISTRY, SCHEMA)(request, SerializationContext(topic, MessageField.VALUE))
    producer, errors = Producer({**KAFKA, "enable.idempotence": True}), []
    producer.produce(topic, value, key=request["bookingId"], on_delivery=lambda error, _: errors.append(error))
    if producer.flush(TIMEOUT) or errors[0]:
        sys.exit(f"Kafka did not acknowledge the request: {errors}")


def watch_outcomes():
    """Returns a consumer at the end of the outcome topics. A server would subscribe() and commit instead."""
    consumer = Consumer({**KAFKA, "group.id": PREFIX + "subscriber", "enable.auto.commit": False})
    partitions = [
        TopicPartition(topic, number)
        for topic in (PREFIX + "booking-confirmed", PREFIX + "booking-failed", PREFIX + "booking-cancelled")
        for number in consumer.list_topics(topic, TIMEOUT).topics[topic].partitions
    ]
    for partition in partitions:
        partition.offset = consumer.get_watermark_offsets(partition, TIMEOUT)[1]
    consumer.assign(partitions)
    return consumer


def outcome(consumer, booking_id):
    deserialize, deadline = AvroDeserializer(REGISTRY), time.monotonic() + TIMEOUT
    while time.monotonic() < deadline:
        record = consumer.poll(1)
        if record is not None and not record.error() and record.key() == booking_id.encode():
            event = deserialize(record.value(), SerializationContext(record.topic(), MessageField.VALUE))
            ending = record.topic().removeprefix(PREFIX)
            return f"{ending} {booking_id} {event.get('reason') or event['discountedSubtotal']}"
    sys.exit(f"booking {booking_id} is still pending")


if __name__ == "__main__":
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    request = new_request(*sys.argv[1:])
    consumer = watch_outcomes()
    publish(request)
    print(outcome(consumer, request["bookingId"]))
    consumer.close()
