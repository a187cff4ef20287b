package saga

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	relayDebezium = "debezium"
	relayAge      = 3 * time.Second // a younger row is most likely on its way already
	relayRows     = 2000
	relayTimeout  = 8 * time.Second
)

// relay sends what a crash or an outage left in the outbox. It goes by age and never by cursor,
// so neither commits out of order nor a restored database can hide a row from it.
func (rt *Runtime) relay(ctx context.Context) error {
	for {
		cleared := 0
		var failed error
		err := pgx.BeginFunc(ctx, rt.DB, func(tx pgx.Tx) error {
			// Rows from the future are taken too: the database's clock was set back.
			rows, err := outbox.Select(ctx, tx, `WHERE created_at NOT BETWEEN now() - $1::interval AND now() + $1::interval
				ORDER BY id LIMIT $2 FOR UPDATE SKIP LOCKED`, relayAge, relayRows)
			if err != nil || len(rows) == 0 {
				return err
			}
			// If this replica freezes now, another must be able to take the rows.
			if _, err := tx.Exec(ctx, "SET LOCAL idle_in_transaction_session_timeout = '10s'"); err != nil {
				return err
			}
			var done []uuid.UUID
			done, failed = rt.resend(ctx, rows)
			cleared = len(done)
			_, err = tx.Exec(ctx, "DELETE FROM outbox WHERE id = ANY($1)", done)
			return err
		})
		if err != nil || cleared < relayRows {
			return errors.Join(err, failed)
		}
	}
}

// resend returns the rows that need no more sending, and one reason why others do.
func (rt *Runtime) resend(ctx context.Context, rows []outboxRow) (done []uuid.UUID, failed error) {
	ctx, cancel := context.WithTimeout(ctx, relayTimeout)
	defer cancel()
	rowOf := make(map[*kgo.Record]outboxRow, len(rows))
	var records []*kgo.Record
	for _, row := range rows {
		if rt.Config.Relay == relayDebezium {
			done = append(done, row.ID)
			continue
		}
		records = append(records, rt.record(row))
		rowOf[records[len(records)-1]] = row
	}
	for _, result := range rt.producer.ProduceSync(ctx, records...) {
		row, err := rowOf[result.Record], result.Err
		if errors.Is(err, kerr.MessageTooLarge) {
			// The broker refuses a whole batch for its size, so only a record that fails alone is at fault.
			err = rt.producer.ProduceSync(ctx, rt.record(row)).FirstErr()
		}
		if errors.Is(err, kerr.MessageTooLarge) {
			err = rt.park(ctx, newOutgoingDeadLetter(rt.record(row), row.BookingID, err))
		}
		if err != nil {
			failed = err
			continue
		}
		done = append(done, row.ID)
	}
	return done, failed
}
