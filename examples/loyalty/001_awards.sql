-- +goose Up
CREATE TABLE awards (
    booking_id uuid PRIMARY KEY,
    user_id    text NOT NULL,
    points     bigint NOT NULL CHECK (points >= 0)
);
CREATE INDEX ON awards (user_id);
