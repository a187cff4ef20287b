package tracker

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/klauspost/compress/s2"
	"github.com/twmb/avro"

	"github.com/pavane-saga/pavane/saga"
)

// LogKey tells one logged event from another.
type LogKey struct {
	BookingID uuid.UUID `avro:"-"`
	EventID   uuid.UUID
}

// LogEntry is one event, as its producer wrote it.
type LogEntry struct {
	LogKey
	Type       string
	OccurredAt time.Time
	CausedBy   *uuid.UUID
	SchemaID   int
	SchemaGUID *uuid.UUID
	Payload    []byte
}

// logRow has those of a booking's events that came in one batch. A row for each event
// was the largest single cost of a booking.
type logRow struct {
	BookingID  uuid.UUID
	Entries    []byte // one after another, in entrySchema
	Compressed bool   // as an S2 block
}

var sagaLog = saga.NewTable[uuid.UUID, logRow]("saga_log")

// entrySchema is a stored format: to change it, add a column.
var entrySchema = avro.MustParse(`{"type": "record", "name": "LogEntry", "fields": [
	{"name": "EventID", "type": {"type": "fixed", "name": "id", "size": 16, "logicalType": "uuid"}},
	{"name": "Type", "type": "string"},
	{"name": "OccurredAt", "type": {"type": "long", "logicalType": "timestamp-millis"}},
	{"name": "CausedBy", "type": ["null", "id"]},
	{"name": "SchemaID", "type": "long"},
	{"name": "SchemaGUID", "type": ["null", "id"]},
	{"name": "Payload", "type": "bytes"}]}`)

// appendToLog saves the entries that the rules leave in *entries.
func appendToLog(tx *saga.Tx, entries *[]LogEntry) {
	var rows []logRow
	tx.OnSave(func() { rows = pack(*entries) })
	sagaLog.Append(tx, &rows)
}

func pack(entries []LogEntry) (rows []logRow) {
	byBooking := map[uuid.UUID][]*LogEntry{}
	for i := range entries {
		id := entries[i].BookingID
		if byBooking[id] = append(byBooking[id], &entries[i]); len(byBooking[id]) == 1 {
			rows = append(rows, logRow{BookingID: id})
		}
	}
	var plain, compressed []byte // reused
	for i := range rows {
		row := &rows[i]
		plain = plain[:0]
		for _, entry := range byBooking[row.BookingID] {
			var err error
			if plain, err = entrySchema.AppendEncode(plain, entry); err != nil {
				panic(err) // the runtime isolates the event and parks it
			}
		}
		// A booking's events repeat each other, so together they shrink to a third. One alone does not.
		if row.Compressed = len(byBooking[row.BookingID]) > 1; row.Compressed {
			compressed = s2.Encode(compressed[:cap(compressed)], plain)
			row.Entries = bytes.Clone(compressed)
		} else {
			row.Entries = bytes.Clone(plain)
		}
	}
	return rows
}

func (r *logRow) entries() (entries []LogEntry, err error) {
	rest := r.Entries
	if r.Compressed {
		rest, err = s2.Decode(nil, rest)
	}
	for len(rest) > 0 && err == nil {
		entry := LogEntry{LogKey: LogKey{BookingID: r.BookingID}}
		rest, err = entrySchema.Decode(rest, &entry)
		entries = append(entries, entry)
	}
	return entries, err
}

const selectLog = "SELECT booking_id, entries, compressed FROM saga_log "

// unpack reads the rows of a selectLog.
func unpack(rows pgx.Rows) (all []LogEntry, _ error) {
	var row logRow
	_, err := pgx.ForEachRow(rows, []any{&row.BookingID, &row.Entries, &row.Compressed}, func() error {
		entries, err := row.entries()
		all = append(all, entries...)
		return err
	})
	return all, err
}

// findLogged has the next Fetch note the events that those bookings' logs have.
func findLogged(tx *saga.Tx, bookings []uuid.UUID, logged map[LogKey]bool) {
	if bookings == nil {
		return
	}
	tx.Queue(selectLog+"WHERE booking_id = ANY($1)", bookings).Query(func(rows pgx.Rows) error {
		entries, err := unpack(rows)
		for _, entry := range entries {
			logged[entry.LogKey] = true
		}
		return err
	})
}

// readLog returns a saga's events in order of time.
func readLog(ctx context.Context, db saga.Querier, id uuid.UUID) ([]LogEntry, error) {
	const most = 1000
	rows, _ := db.Query(ctx, selectLog+"WHERE booking_id = $1 LIMIT $2", id, most)
	entries, err := unpack(rows)
	slices.SortFunc(entries, func(a, b LogEntry) int {
		return cmp.Or(a.OccurredAt.Compare(b.OccurredAt), bytes.Compare(a.EventID[:], b.EventID[:]))
	})
	return entries[:min(len(entries), most)], err
}
