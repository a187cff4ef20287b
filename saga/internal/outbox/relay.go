package outbox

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

	"github.com/pavane-saga/pavane/saga/deadletter"
	"github.com/pavane-saga/pavane/saga/internal/database"
)

// RelayAge is how long a row waits for the relay. A younger one is most likely on its way already.
const RelayAge = 3 * time.Second

const (
	relayRows    = 2000
	relayTimeout = 8 * time.Second
)

// leftBehind picks the rows older than $1. Rows from the future count too: the database's clock was set back.
const leftBehind = "created_at NOT BETWEEN now() - $1::interval AND now() + $1::interval"

// The relay needs a batch's settings too: a full scan would read every row deleted since the last vacuum.
var relayTx = pgx.TxOptions{BeginQuery: "BEGIN; " + database.BatchSettings}

// Relay sends what a crash or an outage left in the outbox. It goes by age and never by cursor,
// so neither commits out of order nor a restored database can hide a row from it.
func (o *Outbox) Relay(ctx context.Context) error {
	// A topic that fails is left for the next run, or its rows could fill every chunk.
	failed := map[string]error{}
	if err := o.relayBundles(ctx, failed); err != nil {
		return err
	}
	if o.Debezium {
		return o.relayThroughDebezium(ctx)
	}
	for more := true; more; {
		var done []uuid.UUID
		err := pgx.BeginTxFunc(ctx, o.DB, relayTx, func(tx pgx.Tx) error {
			rows, err := Table.Select(ctx, tx, `WHERE `+leftBehind+`
				AND topic <> ALL($2) ORDER BY id LIMIT $3 FOR UPDATE SKIP LOCKED`,
				RelayAge, slices.AppendSeq([]string{}, maps.Keys(failed)), relayRows)
			if more = len(rows) == relayRows; err != nil || len(rows) == 0 {
				return err
			}
			done = o.resend(ctx, rows, failed)
			_, err = tx.Exec(ctx, "DELETE FROM outbox WHERE id = ANY($1)", done)
			return err
		})
		if err != nil {
			for _, id := range done {
				o.sent.add(id) // or a broker that is slower than the transaction may last would get them for ever
			}
			return err
		}
	}
	o.forgetDeletedTopics(failed)
	return errors.Join(slices.Collect(maps.Values(failed))...)
}

// forgetDeletedTopics lets the producers find a topic that is made again. They would ask for it by its old id for ever.
func (o *Outbox) forgetDeletedTopics(failed map[string]error) {
	for topic, err := range failed {
		if errors.Is(err, kerr.UnknownTopicID) || errors.Is(err, kerr.UnknownTopicOrPartition) {
			o.Producer.PurgeTopicsFromClient(topic)
			o.loneProducer.PurgeTopicsFromClient(topic)
		}
	}
}

// resend returns the rows that need no more sending, and notes by topic why others do.
func (o *Outbox) resend(ctx context.Context, rows []Row, failed map[string]error) (done []uuid.UUID) {
	ctx, cancel := context.WithTimeout(ctx, relayTimeout)
	defer cancel()
	rowOf := make(map[*kgo.Record]Row, len(rows))
	var records []*kgo.Record
	for _, row := range rows {
		records = append(records, o.record(row))
		rowOf[records[len(records)-1]] = row
	}
	for _, result := range o.sendApart(ctx, records...) {
		row, err := rowOf[result.Record], result.Err
		if errors.Is(err, kerr.MessageTooLarge) {
			err = o.SendAlone(ctx, o.record(row))
		}
		if errors.Is(err, kerr.MessageTooLarge) {
			err = o.Letters.Park(ctx, deadletter.NewOutgoing(o.record(row), err))
		}
		if err != nil {
			failed[row.Topic] = fmt.Errorf("%s: %w", row.Topic, err)
			continue
		}
		done = append(done, row.ID)
	}
	return done
}

// SendAlone keeps a record out of any other's batch. A broker refuses a whole
// batch for its size, so only a record that fails here is at fault itself.
func (o *Outbox) SendAlone(ctx context.Context, record *kgo.Record) error {
	return o.sendApart(ctx, record).FirstErr()
}

// sendApart leaves the batches' producer alone. A record that is given up takes all that wait for its partition with it.
func (o *Outbox) sendApart(ctx context.Context, records ...*kgo.Record) kgo.ProduceResults {
	o.loneMu.Lock()
	defer o.loneMu.Unlock()
	return o.loneProducer.ProduceSync(ctx, records...)
}
