-- +goose Up
ALTER TABLE pauses ADD actor text NOT NULL DEFAULT '';
