// Package database connects a service to PostgreSQL, and tells its errors apart.
package database

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/pavane-saga/pavane/saga/table"
)

// ErrBadURL is OpenPools' refusal.
var ErrBadURL = errors.New("it is not a PostgreSQL URL")

// OpenPools returns a pool for routes and timers, and one connection that only batches use.
// Neither connects until it is needed.
func OpenPools(ctx context.Context, url string) (shared, batches *pgxpool.Pool, err error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, nil, ErrBadURL // pgx's message may quote the password
	}
	config.AfterConnect = registerTypes
	config.PingTimeout = cmp.Or(config.PingTimeout, 3*time.Second) // or each connection that a failover left silent costs a whole deadline
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = 5 * time.Second
	}
	batchConfig := config.Copy()
	batchConfig.MaxConns = 1
	prepareUnlessRefused(batchConfig)
	// Plan each query afresh: a plan cached while a table was small stays a full scan as it fills.
	config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	if shared, err = pgxpool.NewWithConfig(ctx, config); err != nil {
		return nil, nil, err
	}
	if batches, err = pgxpool.NewWithConfig(ctx, batchConfig); err != nil {
		shared.Close()
	}
	return shared, batches, err
}

// OpenLane returns one more connection like the pool's, for short queries that must not queue behind a crowd of reads.
func OpenLane(ctx context.Context, pool *pgxpool.Pool) (*pgxpool.Pool, error) {
	config := pool.Config()
	config.MinConns, config.MaxConns = 0, 1
	return pgxpool.NewWithConfig(ctx, config)
}

// prepareUnlessRefused gives up named statements once a pooler loses track of one, as PgBouncer before 1.21 does.
// The batch that met the error has not committed, and runs again on a new connection.
func prepareUnlessRefused(config *pgxpool.Config) {
	const unknownStatement, duplicateStatement = "26000", "42P05"
	var refused atomic.Bool
	staysOpen := config.ConnConfig.OnPgError
	config.ConnConfig.OnPgError = func(conn *pgconn.PgConn, err *pgconn.PgError) bool {
		if err.Code != unknownStatement && err.Code != duplicateStatement {
			return staysOpen(conn, err)
		}
		refused.Store(true)
		slog.Warn("the pooler does not keep prepared statements, so batches go on without them; "+
			"they are faster with max_prepared_statements set in PgBouncer 1.21 or later", "database", config.ConnConfig.Database)
		return false
	}
	config.BeforeConnect = func(_ context.Context, conn *pgx.ConnConfig) error {
		if refused.Load() {
			conn.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
		}
		return nil
	}
}

func registerTypes(_ context.Context, conn *pgx.Conn) error {
	types := conn.TypeMap()
	types.RegisterType(&pgtype.Type{Name: "uuid", OID: pgtype.UUIDOID, Codec: uuidCodec{}})
	types.RegisterType(&pgtype.Type{Name: "timestamptz", OID: pgtype.TimestamptzOID, Codec: &pgtype.TimestamptzCodec{ScanLocation: time.UTC}})
	table.RegisterArrays(types)
	return nil
}

// uuidCodec passes uuid.UUID as its 16 bytes. By itself pgx would go through the text form.
type uuidCodec struct{ pgtype.UUIDCodec }

func (c uuidCodec) PlanEncode(m *pgtype.Map, oid uint32, format int16, value any) pgtype.EncodePlan {
	if _, ok := value.(uuid.UUID); ok && format == pgtype.BinaryFormatCode {
		return uuidPlan{}
	}
	return c.UUIDCodec.PlanEncode(m, oid, format, value)
}

func (c uuidCodec) PlanScan(m *pgtype.Map, oid uint32, format int16, target any) pgtype.ScanPlan {
	if _, ok := target.(*uuid.UUID); ok && format == pgtype.BinaryFormatCode {
		return uuidPlan{}
	}
	return c.UUIDCodec.PlanScan(m, oid, format, target)
}

type uuidPlan struct{}

func (uuidPlan) Encode(value any, buf []byte) ([]byte, error) {
	id := value.(uuid.UUID)
	return append(buf, id[:]...), nil
}

func (uuidPlan) Scan(src []byte, target any) error { return target.(*uuid.UUID).UnmarshalBinary(src) }
