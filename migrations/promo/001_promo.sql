-- +goose Up
CREATE TABLE coupons (
    code              text COLLATE "C" PRIMARY KEY,
    percent_off       smallint CHECK (percent_off BETWEEN 1 AND 100),
    amount_off        bigint CHECK (amount_off > 0),
    currency          text NOT NULL,
    max_uses          bigint,
    max_uses_per_user bigint,
    min_subtotal      bigint NOT NULL,
    slot_ids          jsonb,
    valid_from        timestamptz,
    valid_until       timestamptz,
    stackable         boolean NOT NULL,
    reserved          bigint NOT NULL CHECK (reserved >= 0),
    redeemed          bigint NOT NULL CHECK (redeemed >= 0),
    CONSTRAINT within_max_uses CHECK (reserved + redeemed <= max_uses)
) WITH (fillfactor = 50);

CREATE TABLE user_uses (
    code    text COLLATE "C",
    user_id text COLLATE "C",
    uses    bigint NOT NULL CHECK (uses >= 0),
    PRIMARY KEY (code, user_id)
) WITH (fillfactor = 90);

CREATE TABLE redemptions (
    booking_id uuid PRIMARY KEY,
    state      text NOT NULL,
    user_id    text NOT NULL,
    codes      jsonb
) WITH (fillfactor = 50);
