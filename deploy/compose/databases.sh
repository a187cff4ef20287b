#!/bin/sh
# For each <SERVICE>_DATABASE_PASSWORD, makes a role and a database that only that role may enter.
set -eu

for name in $(env | sed -n 's/^\([A-Z]*\)_DATABASE_PASSWORD=.*/\1/p'); do
  psql --username postgres --quiet --set ON_ERROR_STOP=1 --set service="$(echo "$name" | tr '[:upper:]' '[:lower:]')" <<SQL
\getenv password ${name}_DATABASE_PASSWORD
CREATE ROLE :"service" LOGIN PASSWORD :'password';
CREATE DATABASE :"service" OWNER :"service";
REVOKE ALL ON DATABASE :"service" FROM PUBLIC;
SQL
done
