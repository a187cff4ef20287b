-- +goose Up
CREATE TABLE sagas (
    booking_id       uuid PRIMARY KEY,
    seq              bigint GENERATED ALWAYS AS IDENTITY,
    seen             bigint NOT NULL,
    started_at       timestamptz NOT NULL,
    last_event_at    timestamptz NOT NULL,
    heard_at         timestamptz NOT NULL,
    failed_attempt   integer NOT NULL,
    resolved_attempt integer NOT NULL,
    refunded_attempt integer NOT NULL,
    card             boolean NOT NULL,
    created          boolean NOT NULL,
    keep_coupons     boolean NOT NULL,
    state            text COLLATE "C" NOT NULL,
    waiting_on       text NOT NULL,
    reason           text COLLATE "C" NOT NULL,
    user_id          text COLLATE "C" NOT NULL,
    slot_id          text COLLATE "C" NOT NULL
) WITH (fillfactor = 70);
CREATE INDEX ON sagas (seq);
CREATE INDEX ON sagas (state, seq);
CREATE INDEX ON sagas (user_id, seq);
CREATE INDEX ON sagas (slot_id, seq);
CREATE INDEX ON sagas (reason, seq) WHERE reason <> '';

-- The saga's row lock keeps an event from being logged twice, so the index needs neither event_id nor uniqueness.
CREATE TABLE saga_log (
    booking_id  uuid NOT NULL,
    event_id    uuid NOT NULL,
    caused_by   uuid,
    schema_guid uuid,
    occurred_at timestamptz NOT NULL,
    schema_id   integer NOT NULL,
    type        text NOT NULL,
    payload     bytea NOT NULL
);
CREATE INDEX ON saga_log (booking_id);
