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
    pruned           boolean NOT NULL,
    state            text COLLATE "C" NOT NULL,
    waiting_on       text NOT NULL,
    reason           text COLLATE "C" NOT NULL,
    user_id          text COLLATE "C" NOT NULL,
    slot_id          text COLLATE "C" NOT NULL
) WITH (fillfactor = 48);

-- A saga that can be stuck is in one of two states. As one phase they are one range of an index.
CREATE FUNCTION phase(state text) RETURNS text LANGUAGE sql IMMUTABLE
    RETURN CASE WHEN state IN ('STARTED', 'COMPENSATING') THEN 'UNDERWAY' ELSE state END;

CREATE INDEX sagas_by_seq ON sagas (seq) WHERE NOT pruned;
CREATE INDEX sagas_by_phase ON sagas (phase(state), seq) WHERE NOT pruned;
CREATE INDEX sagas_by_user ON sagas (user_id, seq) WHERE NOT pruned;
CREATE INDEX sagas_by_slot ON sagas (slot_id, seq) WHERE NOT pruned;
CREATE INDEX sagas_by_reason ON sagas (reason, seq) WHERE NOT pruned AND reason <> '';

-- A row has those of a booking's events that came in one batch. The saga's row lock keeps one from being logged twice.
CREATE TABLE saga_log (
    booking_id uuid NOT NULL,
    entries    bytea NOT NULL
) WITH (toast_tuple_target = 8000); -- compressing a row would cost more than packing it saves
ALTER TABLE saga_log ALTER entries SET STATISTICS 0;
CREATE INDEX ON saga_log (booking_id);

-- The last quarter of an hour, for rates. Only BookingFailed is counted by reason.
CREATE TABLE event_counts (
    at     timestamptz NOT NULL,
    type   text COLLATE "C" NOT NULL,
    reason text COLLATE "C" NOT NULL,
    count  bigint NOT NULL,
    PRIMARY KEY (at, type, reason)
) WITH (fillfactor = 50, vacuum_truncate = false);
