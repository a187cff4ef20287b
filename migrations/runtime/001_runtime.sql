-- +goose Up
CREATE TABLE processed_events (
    event_id     uuid,
    booking_id   uuid,
    processed_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (event_id, booking_id)
) WITH (autovacuum_analyze_threshold = 2000000000); -- it is reached only by key, so statistics would be wasted work

-- Rows are only inserted and deleted, which is what Debezium's outbox router expects.
CREATE TABLE outbox (
    id          uuid PRIMARY KEY,
    booking_id  uuid NOT NULL,
    caused_by   uuid,
    created_at  timestamptz NOT NULL DEFAULT now(),
    topic       text NOT NULL,
    type        text NOT NULL,
    traceparent text NOT NULL,
    payload     bytea NOT NULL,
    spec_version text NOT NULL DEFAULT '1.0' -- for Debezium's header: as a literal, Kafka Connect would make it 1
) WITH (vacuum_truncate = false); -- truncating takes a lock that would stall every batch

CREATE TABLE dead_letters (
    id         uuid PRIMARY KEY,
    outgoing   boolean NOT NULL,
    topic      text NOT NULL,
    partition  integer NOT NULL,
    position   bigint NOT NULL,
    booking_id uuid,
    key        bytea,
    value      bytea,
    headers    jsonb,
    cause      text NOT NULL,
    error      text NOT NULL,
    retries    integer NOT NULL,
    parked_at  timestamptz NOT NULL
);
CREATE INDEX ON dead_letters (cause, id);

CREATE TABLE database_owner (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    service  text NOT NULL
);
