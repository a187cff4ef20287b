-- +goose Up
CREATE TABLE slots (
    id             text COLLATE "C" PRIMARY KEY,
    capacity       bigint NOT NULL,
    supplier_id    text NOT NULL,
    starts_at      timestamptz NOT NULL,
    sale_opens_at  timestamptz,
    sale_closes_at timestamptz,
    max_per_user   bigint,
    held           bigint NOT NULL CHECK (held >= 0),
    sold           bigint NOT NULL CHECK (sold >= 0),
    available      bigint GENERATED ALWAYS AS (capacity - held - sold) STORED,
    CONSTRAINT within_capacity CHECK (held + sold <= capacity)
) WITH (fillfactor = 50);

CREATE TABLE reservations (
    booking_id uuid PRIMARY KEY,
    state      text NOT NULL,
    slot_id    text COLLATE "C" NOT NULL,
    user_id    text COLLATE "C" NOT NULL,
    places     integer NOT NULL CHECK (places >= 0)
) WITH (fillfactor = 50);
-- The condition is on places, not state, so that a sale updates its row in place.
CREATE INDEX ON reservations (slot_id, user_id) WHERE places > 0;
