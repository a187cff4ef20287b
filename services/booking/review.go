package booking

import (
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/saga"
)

func captureFailed(s *State, e *events.CaptureFailed, now time.Time) []events.Event {
	s.openReview(e.BookingID, Review{Attempt: e.Attempt, Step: "capture", Reason: e.Reason, Detail: e.Detail, OpenedAt: now})
	return nil
}

func refundFailed(s *State, e *events.RefundFailed, now time.Time) []events.Event {
	s.openReview(e.BookingID, Review{Attempt: e.Attempt, Step: "refund", Reason: e.Reason, Detail: e.Detail, OpenedAt: now})
	return nil
}

func (s *State) openReview(id uuid.UUID, review Review) {
	if b, found := s.Bookings[id]; found && review.Attempt > b.lastReview().Attempt {
		b.InReview, b.Reviews = true, append(slices.Clip(b.Reviews), review)
		s.Bookings[id] = b
	}
}

func (b *Booking) lastReview() Review {
	if len(b.Reviews) == 0 {
		return Review{}
	}
	return b.Reviews[len(b.Reviews)-1]
}

// Resolve is the command that closes a booking's review.
type Resolve struct {
	saga.Command
	Action, Note string

	Booking Booking // as it stands afterwards
}

func resolve(s *State, c *Resolve, now time.Time) []events.Event {
	b := s.Bookings[c.BookingID]
	if c.Booking = b; !b.InReview {
		return nil
	}
	review := b.lastReview()
	review.Action, review.Note, review.ResolvedAt = c.Action, c.Note, &now
	b.InReview, b.Reviews = false, append(slices.Clone(b.Reviews[:len(b.Reviews)-1]), review)
	s.Bookings[b.ID], c.Booking = b, b
	return saga.Emit(&events.ReviewResolved{Facts: b.facts(), Attempt: review.Attempt, Action: c.Action, Note: c.Note})
}
