-- +goose Up
-- A transfer is both sides of one double entry.
CREATE TABLE transfers (
    id           bigint GENERATED ALWAYS AS IDENTITY,
    at           timestamptz NOT NULL,
    amount       bigint NOT NULL CHECK (amount > 0),
    booking_id   uuid,
    kind         text NOT NULL,
    from_account text COLLATE "C" NOT NULL,
    to_account   text COLLATE "C" NOT NULL,
    currency     text COLLATE "C" NOT NULL
);
CREATE INDEX ON transfers (from_account, at, id);
CREATE INDEX ON transfers (to_account, at, id);
CREATE INDEX ON transfers (booking_id);

-- +goose StatementBegin
CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'transfers are append-only';
END $$;
-- +goose StatementEnd
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON transfers EXECUTE FUNCTION refuse_change();

CREATE TABLE wallets (
    account   text COLLATE "C",
    currency  text COLLATE "C",
    available bigint NOT NULL CHECK (available >= 0),
    held      bigint NOT NULL CHECK (held >= 0),
    deposited bigint NOT NULL,
    PRIMARY KEY (account, currency)
) WITH (fillfactor = 70);

-- The running totals of the other accounts. Each is split in stripes, so that replicas seldom wait for one row.
CREATE TABLE balances (
    account  text COLLATE "C",
    currency text COLLATE "C",
    stripe   smallint,
    amount   numeric NOT NULL,
    PRIMARY KEY (account, currency, stripe)
) WITH (fillfactor = 50);

CREATE TABLE holds (
    booking_id uuid PRIMARY KEY,
    total      bigint NOT NULL CHECK (total >= 0),
    discount   bigint NOT NULL CHECK (discount >= 0),
    state      text NOT NULL,
    customer   text NOT NULL,
    supplier   text NOT NULL,
    currency   text NOT NULL
) WITH (fillfactor = 50);

CREATE TABLE deposits (
    user_id         text COLLATE "C",
    idempotency_key text COLLATE "C",
    amount          bigint NOT NULL,
    currency        text NOT NULL,
    at              timestamptz NOT NULL,
    PRIMARY KEY (user_id, idempotency_key)
);
