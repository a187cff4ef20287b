-- Run in each service's database after its migrations, as the owner or an administrator.
-- The role debezium must exist, with LOGIN and REPLICATION.
CREATE PUBLICATION pavane_outbox FOR TABLE outbox WITH (publish = 'insert');
GRANT SELECT ON outbox TO debezium;
DO $$ BEGIN EXECUTE format('GRANT CONNECT ON DATABASE %I TO debezium', current_database()); END $$;
