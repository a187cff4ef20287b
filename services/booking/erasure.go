package booking

import (
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/saga"
)

// Erasure is how far the latest erasure of a user has come. Booking announces their bookings a part at a time,
// and a part again and again until every service has cleared it.
type Erasure struct {
	UserID      string
	RequestedAt time.Time // it covers the bookings made by then, and tells one erasure of the user from the next
	Actor       string
	Checked     bool   // the ledger has answered
	Refusal     string // the ledger's

	Part           int   // the last one announced, from 1
	FromSeq, ToSeq int64 // its bookings are after the one, up to the other
	More           bool
	WaitingOn      []string

	DueAt      *time.Time // of the next announcement; nil once it has ended
	FinishedAt *time.Time
}

// Erasers are the services that an erasure waits for.
var Erasers = []string{"booking", "fraud", "inventory", "ledger", "notification", "payment", "promo", "tracker"}

const (
	bookingsInPart  = 500
	repeatErasureIn = time.Minute
)

// nextFrom is where the part that is to be announced starts.
func (e *Erasure) nextFrom() int64 {
	if len(e.WaitingOn) > 0 {
		return e.FromSeq
	}
	return e.ToSeq
}

// erasureSet is the part of the working set that is about erasures, by user.
type erasureSet struct {
	Erasures     map[string]Erasure
	OpenBookings map[string]uuid.UUID // one that keeps the user from being erased
	Parts        map[string]ErasurePart
}

// ErasurePart is the bookings that an erasure would announce now.
type ErasurePart struct {
	RequestedAt    time.Time
	FromSeq, ToSeq int64
	BookingIDs     []uuid.UUID
	More           bool
}

var erasures = saga.NewTable[string, Erasure]("erasures")

func (s *erasureSet) loadErasures(tx *saga.Tx, batch []saga.Message) {
	var users, requested, due []string
	for _, m := range batch {
		switch m := m.(type) {
		case *RequestErasure:
			requested = append(requested, m.UserID)
		case *AnnounceErasure:
			due = append(due, m.UserID)
		case *events.ErasureRequested:
			users = append(users, m.UserID)
		case *events.ErasureChecked:
			users = append(users, m.UserID)
		case *events.ErasureCompleted:
			users = append(users, m.UserID)
		}
	}
	if users = slices.Concat(users, requested, due); users == nil {
		return
	}
	*s = erasureSet{erasures.Lock(tx, users), map[string]uuid.UUID{}, map[string]ErasurePart{}}
	tx.Fetch()
	for _, user := range requested {
		// Adding nothing to the status keeps the planner on the user's index.
		tx.Queue("SELECT id FROM bookings WHERE user_id = $1 AND (status || '' = 'PENDING' OR in_review OR freeing) LIMIT 1", user).
			Query(func(rows pgx.Rows) error {
				var id uuid.UUID
				_, err := pgx.ForEachRow(rows, []any{&id}, func() error { s.OpenBookings[user] = id; return nil })
				return err
			})
	}
	for _, user := range due {
		s.loadPart(tx, s.Erasures[user])
	}
}

func (s *erasureSet) loadPart(tx *saga.Tx, e Erasure) {
	part := ErasurePart{RequestedAt: e.RequestedAt, FromSeq: e.nextFrom(), ToSeq: e.nextFrom()}
	tx.Queue(`SELECT id, seq FROM bookings WHERE user_id = $1 AND seq > $2 AND created_at + '0s' <= $3 AND status || '' <> 'PENDING'
		ORDER BY seq LIMIT $4`, e.UserID, part.FromSeq, e.RequestedAt, bookingsInPart+1).Query(func(rows pgx.Rows) error {
		var id uuid.UUID
		var seq int64
		_, err := pgx.ForEachRow(rows, []any{&id, &seq}, func() error {
			if part.More = len(part.BookingIDs) == bookingsInPart; !part.More {
				part.BookingIDs, part.ToSeq = append(part.BookingIDs, id), seq
			}
			return nil
		})
		s.Parts[e.UserID] = part
		return err
	})
}

// RequestErasure is an operator's command to erase a user.
type RequestErasure struct {
	saga.Command
	UserID string

	Refusal *events.Cause
}

func requestErasure(s *State, c *RequestErasure, now time.Time) []events.Event {
	c.Refusal = nil
	last := s.Erasures[c.UserID]
	if last.DueAt != nil {
		return nil
	}
	if id, open := s.OpenBookings[c.UserID]; open {
		c.Refusal = events.Refuse(ErasureRefused, "booking %s has not finished: it is pending, held, in review or being cancelled", id)
		return nil
	}
	at := time.UnixMilli(events.NextVersion(last.RequestedAt.UnixMilli(), now)).UTC()
	s.Erasures[c.UserID] = Erasure{UserID: c.UserID, RequestedAt: at, Actor: c.Actor, DueAt: new(now.Add(repeatErasureIn))}
	return saga.Emit(&events.ErasureRequested{UserID: c.UserID, RequestedAt: at})
}

func adoptErasure(s *State, e *events.ErasureRequested, now time.Time) []events.Event {
	if e.RequestedAt.After(s.Erasures[e.UserID].RequestedAt) {
		s.Erasures[e.UserID] = Erasure{UserID: e.UserID, RequestedAt: e.RequestedAt, Actor: e.Actor, DueAt: &now}
	}
	return nil
}

func erasureChecked(s *State, e *events.ErasureChecked, now time.Time) []events.Event {
	row := s.Erasures[e.UserID]
	if row.Checked || !row.RequestedAt.Equal(e.RequestedAt) {
		return nil
	}
	if row.Checked, row.Refusal, row.DueAt = true, e.Refusal, &now; e.Refusal != "" {
		row.DueAt = nil
	}
	s.Erasures[e.UserID] = row
	return nil
}

// AnnounceErasure is the command that an erasure's timer gives.
type AnnounceErasure struct {
	saga.Command
	UserID string
}

func announceErasure(s *State, c *AnnounceErasure, now time.Time) []events.Event {
	row, part := s.Erasures[c.UserID], s.Parts[c.UserID]
	outdated := !part.RequestedAt.Equal(row.RequestedAt) || part.FromSeq != row.nextFrom() // by an event of this batch
	if row.DueAt == nil || now.Before(*row.DueAt) || outdated {
		return nil
	}
	var announcement events.Event = &events.ErasureRequested{UserID: row.UserID, RequestedAt: row.RequestedAt}
	if row.Checked {
		if len(row.WaitingOn) == 0 {
			row.Part, row.WaitingOn = row.Part+1, Erasers
		}
		row.FromSeq, row.ToSeq, row.More = part.FromSeq, part.ToSeq, part.More
		announcement = &events.UserErased{UserID: row.UserID, RequestedAt: row.RequestedAt, Part: row.Part, BookingIDs: part.BookingIDs}
	}
	row.DueAt = new(now.Add(repeatErasureIn))
	s.Erasures[c.UserID] = row
	return saga.Emit(announcement)
}

func erasureCompleted(s *State, e *events.ErasureCompleted, now time.Time) []events.Event {
	row := s.Erasures[e.UserID]
	if !row.RequestedAt.Equal(e.RequestedAt) || row.Part != e.Part || !slices.Contains(row.WaitingOn, e.Service) {
		return nil
	}
	row.WaitingOn = slices.DeleteFunc(slices.Clone(row.WaitingOn), func(service string) bool { return service == e.Service })
	switch {
	case len(row.WaitingOn) > 0:
	case row.More:
		row.DueAt = &now
	default:
		row.DueAt, row.FinishedAt = nil, &now
	}
	s.Erasures[e.UserID] = row
	return nil
}
