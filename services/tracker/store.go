package tracker

import (
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/saga"
)

// State is the working set.
type State struct {
	Sagas map[uuid.UUID]Saga
	// Logged has the events in the log that one of the batch might repeat.
	Logged map[LogKey]bool
	Log    []LogEntry // new ones
}

// Saga is what the events of one booking add up to.
type Saga struct {
	BookingID      uuid.UUID
	Seq            int64 `db:",auto"` // the order of lists
	State          SagaState
	WaitingOn      string
	Reason         string
	UserID, SlotID string

	Seen                       EventSet
	Card, Created, KeepCoupons bool
	// The highest attempt in CaptureFailed or RefundFailed, in ReviewResolved, and in PaymentRefunded.
	FailedAttempt, ResolvedAttempt, RefundedAttempt int

	StartedAt, LastEventAt time.Time // by the producers' clocks
	HeardAt                time.Time // by the tracker's
}

// SagaState is how far a saga has come.
type SagaState string

// The states of a Saga. The last three are finished.
const (
	Started      SagaState = "STARTED"
	Compensating SagaState = "COMPENSATING"
	ManualReview SagaState = "MANUAL_REVIEW"
	Completed    SagaState = "COMPLETED"
	Failed       SagaState = "FAILED"
	Cancelled    SagaState = "CANCELLED"
)

// LogKey tells one logged event from another.
type LogKey struct{ BookingID, EventID uuid.UUID }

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

var (
	sagas   = saga.NewTable[uuid.UUID, Saga]("sagas")
	sagaLog = saga.NewTable[LogKey, LogEntry]("saga_log")
)

func load(tx *saga.Tx, batch []saga.Message) *State {
	s := &State{Sagas: sagas.Lock(tx, saga.BookingIDs(batch)), Logged: make(map[LogKey]bool, len(batch))}
	sagaLog.Append(tx, &s.Log)
	tx.Fetch()

	// Only an event of a type that its saga has seen can be a repeat, so the log is seldom read.
	var repeating []uuid.UUID
	for _, m := range batch {
		if id := m.Head().BookingID; s.Sagas[id].Seen.any(bitOf[m.(events.Event).Type().Name]) {
			repeating = append(repeating, id)
		}
	}
	if repeating != nil {
		tx.Queue("SELECT booking_id, event_id FROM saga_log WHERE booking_id = ANY($1)", repeating).Query(func(rows pgx.Rows) error {
			var key LogKey
			_, err := pgx.ForEachRow(rows, []any{&key.BookingID, &key.EventID}, func() error { s.Logged[key] = true; return nil })
			return err
		})
	}
	return s
}
