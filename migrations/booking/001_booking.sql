-- +goose Up
CREATE TABLE policies (
    id     text COLLATE "C" PRIMARY KEY,
    active boolean NOT NULL,
    tiers  jsonb
);

CREATE TABLE offers (
    slot_id    text COLLATE "C" PRIMARY KEY,
    unit_price bigint NOT NULL CHECK (unit_price >= 0),
    currency   text NOT NULL,
    policy_id  text NOT NULL
);

CREATE TABLE pauses (
    id        text COLLATE "C" PRIMARY KEY,
    reason    text NOT NULL,
    paused_at timestamptz NOT NULL
);

CREATE TABLE quotes (
    id         uuid PRIMARY KEY,
    user_id    text NOT NULL,
    slot_id    text NOT NULL,
    quantity   integer NOT NULL,
    subtotal   bigint NOT NULL,
    currency   text NOT NULL,
    expires_at timestamptz NOT NULL,
    booking_id uuid
) WITH (fillfactor = 80);

CREATE TABLE bookings (
    id              uuid PRIMARY KEY,
    seq             bigint GENERATED ALWAYS AS IDENTITY,
    subtotal        bigint NOT NULL,
    discount        bigint NOT NULL,
    refund          bigint NOT NULL,
    created_at      timestamptz NOT NULL,
    expires_at      timestamptz NOT NULL,
    confirmed_at    timestamptz,
    ended_at        timestamptz,
    starts_at       timestamptz,
    quantity        integer NOT NULL,
    score           smallint NOT NULL,
    refund_percent  smallint NOT NULL CHECK (refund_percent BETWEEN 0 AND 100),
    priced          boolean NOT NULL,
    checked         boolean NOT NULL,
    created         boolean NOT NULL,
    action_required boolean NOT NULL,
    in_review       boolean NOT NULL,
    quote_id        uuid,
    status          text COLLATE "C" NOT NULL,
    reason          text NOT NULL,
    detail          text NOT NULL,
    user_id         text COLLATE "C" NOT NULL,
    slot_id         text COLLATE "C" NOT NULL,
    supplier_id     text NOT NULL,
    currency        text NOT NULL,
    payment_method  text,
    idempotency_key text COLLATE "C",
    coupon_codes    jsonb,
    metadata        jsonb,
    tiers           jsonb,
    reviews         jsonb
) WITH (fillfactor = 40); -- a page has room for each row's next version, which is wider
CREATE INDEX ON bookings (seq);
CREATE INDEX ON bookings (status, seq);
CREATE INDEX ON bookings (user_id, seq);
CREATE INDEX ON bookings (slot_id, seq);
CREATE INDEX ON bookings (seq) WHERE in_review;
CREATE INDEX ON bookings (expires_at) WHERE status = 'PENDING';
CREATE UNIQUE INDEX ON bookings (user_id, idempotency_key) WHERE idempotency_key IS NOT NULL;
