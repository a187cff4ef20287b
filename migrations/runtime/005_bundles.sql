-- +goose Up
-- All the events of one large batch. Debezium never reads this table, and with it no batch is bundled.
CREATE TABLE outbox_bundles (
    id         uuid PRIMARY KEY, -- that of its first event
    created_at timestamptz NOT NULL DEFAULT now(),
    events     bytea NOT NULL
) WITH (vacuum_truncate = false, toast.vacuum_truncate = false);
ALTER TABLE outbox_bundles ALTER events SET STORAGE EXTERNAL; -- it is compressed already

CREATE VIEW unsent AS SELECT id, created_at FROM outbox UNION ALL SELECT id, created_at FROM outbox_bundles;
