#!/bin/sh
# Writes the secrets that compose.yaml needs to ./.env. It never replaces
# that file, because the database's volume keeps the passwords in it.
set -euC
umask 077

secret() { od -An -N24 -tx1 /dev/urandom | tr -d ' \n'; }

{
  echo PAVANE_URL=http://127.0.0.1:8080
  echo PAVANE_KAFKA_BROKERS=127.0.0.1:9092
  echo PAVANE_SCHEMA_REGISTRY_URL=http://127.0.0.1:8081
  for name in PAVANE_OPERATOR_KEY PAVANE_CLIENT_KEY POSTGRES_PASSWORD REDIS_PASSWORD; do
    echo "$name=$(secret)"
  done
  for service in FRAUD PROMO INVENTORY BOOKING PAYMENT LEDGER NOTIFICATION TRACKER; do
    echo "${service}_DATABASE_PASSWORD=$(secret)"
  done
} >.env
