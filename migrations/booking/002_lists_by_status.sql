-- +goose NO TRANSACTION
-- +goose Up
-- A slot's few confirmed bookings can lie behind a million that were sold out.
DROP INDEX CONCURRENTLY IF EXISTS bookings_by_slot; -- what an interrupted run left
CREATE INDEX CONCURRENTLY bookings_by_slot ON bookings (slot_id, status, seq);
DROP INDEX CONCURRENTLY IF EXISTS bookings_slot_id_seq_idx;
DROP INDEX CONCURRENTLY IF EXISTS bookings_seq_idx;
