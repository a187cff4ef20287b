package outbox

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/klauspost/compress/s2"
	"github.com/twmb/avro"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/saga/telemetry"
)

// A large batch's events are stored as one bundle. Nearly all are sent from memory
// within moments, and a row for each would cost a sixth of all that PostgreSQL does.
const bundleFrom = 16

// A bundle is an S2 block of rows in bundleSchema. A batch's events repeat each other, so they compress well.
// It is a stored format: a field may be added only with a new column to say so.
var bundleSchema = avro.MustParse(`{"type": "array", "items": {"type": "record", "name": "Row", "fields": [
	{"name": "ID", "type": {"type": "fixed", "name": "UUID", "size": 16}}, {"name": "BookingID", "type": "UUID"},
	{"name": "CausedBy", "type": ["null", "UUID"]}, {"name": "Topic", "type": "string"}, {"name": "Type", "type": "string"},
	{"name": "Payload", "type": "bytes"}]}}`)

func (o *Outbox) bundles(rows []Row) bool { return !o.Debezium && len(rows) >= bundleFrom }

// Insertion returns the statement that stores a batch's rows.
func (o *Outbox) Insertion(rows []Row) (sql string, args []any, err error) {
	if !o.bundles(rows) {
		sql, args = Table.Insertion(rows)
		return sql, args, nil
	}
	const besidePayload = 150
	size := 0
	for i := range rows {
		size += len(rows[i].Payload) + besidePayload
	}
	bundle, err := bundleSchema.AppendEncode(make([]byte, 0, size), rows)
	return "INSERT INTO outbox_bundles (id, events) VALUES ($1, $2)", []any{rows[0].ID, s2.Encode(nil, bundle)}, err
}

func unbundle(bundle []byte) (rows []Row, err error) {
	if bundle, err = s2.Decode(nil, bundle); err == nil {
		_, err = bundleSchema.Decode(bundle, &rows)
	}
	for i, row := range rows {
		rows[i].Traceparent = telemetry.Traceparent(&events.Header{EventID: row.ID, BookingID: row.BookingID})
	}
	return rows, err
}

// publishBundle counts the bundle as sent only if Kafka takes all of it.
func (o *Outbox) publishBundle(rows []Row) {
	id := rows[0].ID
	var unsent atomic.Int64
	unsent.Store(int64(len(rows)))
	acknowledge := func(_ *kgo.Record, err error) {
		if err == nil && unsent.Add(-1) == 0 {
			o.sent.add(id)
		}
	}
	for _, row := range rows {
		o.Producer.TryProduce(context.Background(), o.record(row), acknowledge)
	}
}

// relayBundles sends each bundle that was left behind, and stores what Kafka does not take as rows.
// After the first failure it sends no more, so that an outage costs one wait and not one for each bundle.
func (o *Outbox) relayBundles(ctx context.Context, failed map[string]error) (err error) {
	for more := true; more && err == nil; {
		err = pgx.BeginTxFunc(ctx, o.DB, relayTx, func(tx pgx.Tx) error {
			found, _ := tx.Query(ctx, `DELETE FROM outbox_bundles WHERE id = (SELECT id FROM outbox_bundles WHERE `+leftBehind+`
				ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED) RETURNING events`, RelayAge)
			bundles, err := pgx.CollectRows(found, pgx.RowTo[[]byte])
			if more = len(bundles) > 0; err != nil || !more {
				return err
			}
			rows, err := unbundle(bundles[0])
			if err != nil {
				return err
			}
			if !o.Debezium && len(failed) == 0 {
				done := map[uuid.UUID]bool{}
				for _, id := range o.resend(ctx, rows, failed) {
					done[id] = true
				}
				rows = slices.DeleteFunc(rows, func(row Row) bool { return done[row.ID] })
			}
			sql, args := Table.Insertion(rows)
			_, err = tx.Exec(ctx, sql, args...)
			return err
		})
	}
	return err
}
