-- +goose Up
ALTER TABLE saga_log ADD compressed boolean NOT NULL DEFAULT false;
