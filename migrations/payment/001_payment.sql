-- +goose Up
CREATE TABLE payments (
    booking_id    uuid PRIMARY KEY,
    status        text NOT NULL,
    want          text NOT NULL,
    facts         jsonb NOT NULL,
    amount        bigint NOT NULL CHECK (amount >= 0),
    refund_due    bigint NOT NULL CHECK (refund_due BETWEEN 0 AND amount),
    authorized    bigint NOT NULL CHECK (authorized IN (0, amount)),
    captured      bigint NOT NULL CHECK (captured IN (0, authorized)),
    refunded      bigint NOT NULL CHECK (refunded BETWEEN 0 AND captured),
    intent_id     text NOT NULL,
    refund_id     text NOT NULL,
    client_secret text NOT NULL,
    redirect_url  text NOT NULL,
    sent          text NOT NULL,
    spent_keys    integer NOT NULL,
    watched_since timestamptz,
    paused        text NOT NULL,
    attempt       integer NOT NULL,
    reason        text NOT NULL,
    detail        text NOT NULL
) WITH (fillfactor = 50);
