package saga

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	relayAge     = 3 * time.Second // a younger row is most likely on its way already
	relayRows    = 2000
	relayTimeout = 8 * time.Second
)

// leftBehind picks the rows older than $1. Rows from the future count too: the database's clock was set back.
const leftBehind = "created_at NOT BETWEEN now() - $1::interval AND now() + $1::interval"

// The relay needs a batch's settings too: a full scan would read every row deleted since the last vacuum.
var relayTx = pgx.TxOptions{BeginQuery: "BEGIN; " + batchSettings}

// relay sends what a crash or an outage left in the outbox. It goes by age and never by cursor,
// so neither commits out of order nor a restored database can hide a row from it.
func (rt *Runtime) relay(ctx context.Context) error {
	// A topic that fails is left for the next run, or its rows could fill every helping.
	failed := map[string]error{}
	for more := true; more; {
		var done []uuid.UUID
		err := pgx.BeginTxFunc(ctx, rt.DB, relayTx, func(tx pgx.Tx) error {
			rows, err := outbox.Select(ctx, tx, `WHERE `+leftBehind+`
				AND topic <> ALL($2) ORDER BY id LIMIT $3 FOR UPDATE SKIP LOCKED`,
				relayAge, slices.AppendSeq([]string{}, maps.Keys(failed)), relayRows)
			if more = len(rows) == relayRows; err != nil || len(rows) == 0 {
				return err
			}
			done = rt.resend(ctx, rows, failed)
			_, err = tx.Exec(ctx, "DELETE FROM outbox WHERE id = ANY($1)", done)
			return err
		})
		if err != nil {
			for _, id := range done {
				rt.sent.add(id) // or a broker that is slower than the transaction may last would get them for ever
			}
			return err
		}
	}
	return errors.Join(slices.Collect(maps.Values(failed))...)
}

// resend returns the rows that need no more sending, and notes by topic why others do.
func (rt *Runtime) resend(ctx context.Context, rows []outboxRow, failed map[string]error) (done []uuid.UUID) {
	ctx, cancel := context.WithTimeout(ctx, relayTimeout)
	defer cancel()
	rowOf := make(map[*kgo.Record]outboxRow, len(rows))
	var records []*kgo.Record
	for _, row := range rows {
		records = append(records, rt.record(row))
		rowOf[records[len(records)-1]] = row
	}
	for _, result := range rt.producer.ProduceSync(ctx, records...) {
		row, err := rowOf[result.Record], result.Err
		if errors.Is(err, kerr.MessageTooLarge) {
			err = rt.sendAlone(ctx, rt.record(row))
		}
		if errors.Is(err, kerr.MessageTooLarge) {
			err = rt.park(ctx, newOutgoingDeadLetter(rt.record(row), row.BookingID, err))
		}
		if err != nil {
			failed[row.Topic] = fmt.Errorf("%s: %w", row.Topic, err)
			continue
		}
		done = append(done, row.ID)
	}
	return done
}

// sendAlone keeps a record out of any other's batch. A broker refuses a whole
// batch for its size, so only a record that fails here is at fault itself.
func (rt *Runtime) sendAlone(ctx context.Context, record *kgo.Record) error {
	rt.loneTurn.Lock()
	defer rt.loneTurn.Unlock()
	return rt.loneProducer.ProduceSync(ctx, record).FirstErr()
}
