-- +goose Up
CREATE TABLE contacts (
    user_id text COLLATE "C" PRIMARY KEY,
    email   text NOT NULL
);

CREATE TABLE webhooks (
    id         text COLLATE "C" PRIMARY KEY,
    lane       uuid NOT NULL UNIQUE,
    url        text NOT NULL,
    events     jsonb,
    secret     text NOT NULL,
    old_secret text NOT NULL DEFAULT '',
    rotated_at timestamptz
);

CREATE TABLE notices (
    booking_id uuid PRIMARY KEY,
    told       jsonb
);

-- lane has no foreign key, so that deleting a webhook neither waits for its log nor fails a batch.
CREATE TABLE deliveries (
    id              uuid PRIMARY KEY,
    seq             bigint GENERATED ALWAYS AS IDENTITY,
    lane            uuid NOT NULL,
    booking_id      uuid NOT NULL,
    created_at      timestamptz NOT NULL,
    retry_until     timestamptz NOT NULL,
    next_attempt_at timestamptz,
    failures        integer NOT NULL,
    status          text COLLATE "C" NOT NULL,
    user_id         text NOT NULL,
    event           text NOT NULL,
    body            text NOT NULL,
    attempts        jsonb,
    CHECK ((status = 'PENDING') = (next_attempt_at IS NOT NULL))
);
CREATE INDEX ON deliveries (lane, seq);
CREATE INDEX ON deliveries (lane, status, seq);
CREATE INDEX ON deliveries (lane, next_attempt_at) WHERE next_attempt_at IS NOT NULL;
CREATE INDEX ON deliveries (lane) WHERE next_attempt_at IS NOT NULL AND failures > 0;
CREATE INDEX ON deliveries (booking_id);
CREATE INDEX ON deliveries (retry_until);
