package saga

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/pavane-saga/pavane/events"
)

// Statements in a batch reach rows only by key or address, so one generic plan without full scans
// is right at every table size. The timeout frees the locks of a replica that has frozen.
// The settings are local to the transaction because a pooler keeps no others.
const batchSettings = `SELECT set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),
	set_config('plan_cache_mode', 'force_generic_plan', true), set_config('jit', 'off', true),
	set_config('idle_in_transaction_session_timeout', '10s', true)`

// Tx is a batch's transaction. Statements are queued, and sent together by Fetch.
// After an error it does nothing more, and the runtime deals with the error.
type Tx struct {
	ctx       context.Context
	conn      *pgxpool.Conn
	open      pgx.Tx // nil until the first Fetch
	queued    *pgx.Batch
	err       error
	saves     []func()
	committed []func()
	emitted   func(events.Event)
	began     time.Time
	jobs      *jobClient
}

func begin(ctx context.Context, conn *pgxpool.Conn, jobs *jobClient) *Tx {
	tx := &Tx{ctx: ctx, conn: conn, queued: &pgx.Batch{}, jobs: jobs, began: time.Now()}
	tx.queued.BeginTx(pgx.TxOptions{IsoLevel: pgx.ReadCommitted})
	tx.Queue(batchSettings)
	return tx
}

// Queue adds a statement to the next round trip.
func (tx *Tx) Queue(sql string, args ...any) *pgx.QueuedQuery { return tx.queued.Queue(sql, args...) }

// Fetch sends what is queued. Load calls it when one load's keys depend on another's rows.
func (tx *Tx) Fetch() {
	if tx.err != nil || tx.queued.Len() == 0 {
		return
	}
	results := tx.conn.SendBatch(tx.ctx, tx.queued)
	tx.queued = &pgx.Batch{}
	if tx.err = results.Close(); tx.err == nil && tx.open == nil {
		tx.open = results.Tx()
	}
}

// OnSave calls queue once the rules have run, for writes that no Table makes.
func (tx *Tx) OnSave(queue func()) { tx.saves = append(tx.saves, queue) }

// AfterCommit calls notify once the commit is acknowledged. It must not block.
func (tx *Tx) AfterCommit(notify func()) { tx.committed = append(tx.committed, notify) }

// AfterEmit calls note with each event that the batch emitted, once the commit is acknowledged. It must not block.
func (tx *Tx) AfterEmit(note func(events.Event)) { tx.emitted = note }

func (tx *Tx) commit() error {
	for _, save := range tx.saves {
		save()
	}
	tx.Queue("COMMIT")
	if tx.Fetch(); tx.err != nil {
		return tx.err
	}
	for _, notify := range tx.committed {
		notify()
	}
	return nil
}

// end rolls back whatever did not commit.
func (tx *Tx) end() {
	if tx.conn.Conn().PgConn().TxStatus() != 'I' {
		_, _ = tx.conn.Exec(tx.ctx, "ROLLBACK") // if this fails, Release closes the connection
	}
	tx.conn.Release()
}
