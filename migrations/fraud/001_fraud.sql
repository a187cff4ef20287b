-- +goose Up
CREATE TABLE checks (
    booking_id uuid PRIMARY KEY,
    state      text NOT NULL,
    score      smallint NOT NULL
);

CREATE TABLE blocked_users (
    user_id    text COLLATE "C" PRIMARY KEY,
    blocked_at timestamptz NOT NULL
);

CREATE TABLE velocities (
    user_id text COLLATE "C" PRIMARY KEY,
    recent  jsonb
) WITH (fillfactor = 70);
