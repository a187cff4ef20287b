package tracker

import (
	"time"

	"github.com/google/uuid"

	"github.com/pavane-saga/pavane/events"
)

func observe(s *State, e events.Event, now time.Time) {
	head := e.Head()
	key := LogKey{head.BookingID, head.EventID}
	row, seen := s.Sagas[head.BookingID]
	before := row.progress()
	if row.add(e); s.Logged[key] || row.Pruned && row.progress() == before {
		return
	}
	s.Logged[key] = true

	occurred := head.OccurredAt
	if occurred.Year() < 1970 || occurred.Year() > 9998 { // a publisher's slip, such as microseconds
		occurred = now
	}
	s.Log = append(s.Log, newLogEntry(key, e, occurred))
	s.Counts.add(e, occurred, now)

	if !seen || occurred.Before(row.StartedAt) {
		row.StartedAt = occurred
	}
	if occurred.After(row.LastEventAt) {
		row.LastEventAt = occurred
	}
	row.BookingID, row.HeardAt, row.Pruned = head.BookingID, now, false
	row.State, row.WaitingOn = row.standing()
	s.Sagas[head.BookingID] = row
}

func newLogEntry(key LogKey, e events.Event, occurred time.Time) LogEntry {
	entry := LogEntry{LogKey: key, Type: e.Type().Name, OccurredAt: occurred}
	if source := e.Head().Source; source != nil {
		entry.Payload, entry.SchemaID = source.Avro, source.Schema.ID
		if source.Schema.GUID != uuid.Nil {
			entry.SchemaGUID = &source.Schema.GUID
		}
		if source.CausedBy != uuid.Nil {
			entry.CausedBy = &source.CausedBy
		}
	}
	return entry
}

// add takes in an event. Once an outcome is among them, the order of events makes no difference.
func (s *Saga) add(e events.Event) {
	bit := bitOf[e.Type().Name]
	outcome := bit.any(bookingConfirmed | bookingFailed | bookingCancelled)
	if carrier, ok := e.(events.Carrier); ok && (outcome || s.UserID == "" && s.SlotID == "") {
		facts := carrier.Known()
		s.UserID, s.SlotID, s.Card = events.Clip(facts.UserID), events.Clip(facts.SlotID), facts.ByCard()
	}
	if source := e.Head().Source; bit == bookingRequested && source != nil && string(source.Producer) == "/pavane/booking" {
		bit |= requestedByCall
	}
	s.Seen |= bit
	switch e := e.(type) {
	case *events.BookingFailed:
		s.Reason, s.Created = e.Reason, e.Created
	case *events.BookingCancelled:
		s.Reason, s.Created, s.KeepCoupons = e.Reason, e.Created, e.KeepCoupons
	case *events.CaptureFailed:
		s.FailedAttempt = max(s.FailedAttempt, e.Attempt)
	case *events.RefundFailed:
		s.FailedAttempt = max(s.FailedAttempt, e.Attempt)
	case *events.ReviewResolved:
		s.ResolvedAttempt = max(s.ResolvedAttempt, e.Attempt)
	case *events.PaymentRefunded:
		s.RefundedAttempt = max(s.RefundedAttempt, e.Attempt)
	case events.Undo:
		if s.Reason == "" {
			s.Reason = e.Why().Reason
		}
	}
}

// progress is the part of a saga that only news can change.
type progress struct {
	seen                       EventSet
	failed, resolved, refunded int
}

func (s *Saga) progress() progress {
	return progress{s.Seen, s.FailedAttempt, s.ResolvedAttempt, s.RefundedAttempt}
}

// need is something that must happen before a saga is finished, and who does it.
type need struct {
	met bool
	by  string
}

// standing returns the state, and who must act next if the saga is not finished.
func (s *Saga) standing() (SagaState, string) {
	has := s.Seen.any
	uncharged := !s.Card || !s.Created || has(paymentCancelled|paymentFailed)
	switch {
	case s.FailedAttempt > s.ResolvedAttempt:
		return ManualReview, "operator"
	case has(bookingCancelled):
		refunded := has(paymentRefunded) && s.RefundedAttempt >= s.ResolvedAttempt // a refund can fail after it was made
		return finish(Compensating, Cancelled, need{has(fundsReleased | fundsRefunded), "ledger"}, need{has(slotReleased), "inventory"},
			need{has(promoRolledBack) || s.KeepCoupons, "promo"}, need{uncharged || refunded, "payment"})
	case has(bookingConfirmed):
		return finish(Started, Completed, need{has(fundsCaptured), "ledger"}, need{has(slotConfirmed), "inventory"},
			need{!s.Card || has(paymentCaptured), "payment"})
	case has(bookingFailed) && s.Reason == events.Expired:
		return finish(Compensating, Failed, need{has(fundsReleased), "ledger"}, need{has(slotReleased), "inventory"},
			need{has(promoRolledBack), "promo"}, need{uncharged, "payment"})
	case has(bookingFailed):
		return finish(Compensating, Failed, need{uncharged, "payment"})
	}
	return s.underway()
}

func finish(unfinished, finished SagaState, needs ...need) (SagaState, string) {
	for _, n := range needs {
		if !n.met {
			return unfinished, n.by
		}
	}
	return finished, ""
}

// underway goes by the furthest event, for a saga with no outcome yet.
func (s *Saga) underway() (SagaState, string) {
	has := s.Seen.any
	switch {
	case has(fraudCheckFailed | promoReserveFailed | promoRolledBack | bookingExpired):
		return Compensating, "booking"
	case has(slotReserveFailed | slotReleased):
		return Compensating, "promo"
	case has(bookingRejected | paymentFailed | fundsHoldFailed | fundsReleased | fundsRefunded):
		return Compensating, "inventory"
	case has(promoCommitted | slotConfirmed | fundsCaptured | paymentCaptured):
		return Started, "booking"
	case has(fundsHeld):
		return Started, "promo"
	case has(paymentAuthorized), has(bookingCreated) && !s.Card:
		return Started, "ledger"
	case has(paymentActionRequired):
		return Started, "customer"
	case has(bookingCreated):
		return Started, "payment"
	case has(slotReserved):
		return Started, "booking"
	case has(promoReserved):
		return Started, "inventory"
	case has(fraudCheckPassed):
		return Started, "promo"
	case has(bookingRequested):
		return Started, "fraud"
	}
	return Started, "publisher"
}
