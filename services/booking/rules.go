package booking

import (
	"time"

	"github.com/google/uuid"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/saga"
)

// decision is a rule that is given the row of its message's booking.
type decision[M saga.Message] = func(*State, *Booking, M, time.Time) []events.Event

// onStep declares a rule for a step of a pending booking.
func onStep[E events.Carrier](decide decision[E], emits ...events.Event) saga.Rule[State] {
	return onRow(onlyIfPending(decide), append(emits, &events.BookingCancelled{})...)
}

// onlyIfPending first opens the booking, since any event that carries the request may be the first
// that booking hears of it. If a cancellation is waiting, it cancels it instead.
func onlyIfPending[E events.Carrier](decide decision[E]) decision[E] {
	return func(s *State, b *Booking, e E, now time.Time) []events.Event {
		if !b.exists() {
			note := *b
			if s.open(b, e.Head().BookingID, e.Known().Clipped(), now); note.cancelsEarly() {
				return s.cancelPending(b, Change{Note: note.Detail}, now)
			}
		}
		if b.Status != Pending {
			return nil
		}
		return decide(s, b, e, now)
	}
}

// onRow declares a rule that works on the row of the message's booking. A row with no Status is not stored.
func onRow[M saga.Message](decide decision[M], emits ...events.Event) saga.Rule[State] {
	return saga.On(func(s *State, m M, now time.Time) []events.Event {
		b := s.Bookings[m.Head().BookingID]
		emitted := decide(s, &b, m, now)
		if b.Status != "" {
			s.Bookings[b.ID] = b
		}
		return emitted
	}, emits...)
}

// Answer is what a rule says to a call about a booking.
type Answer struct {
	Customer string // set before the call if a customer makes it, to whom another's booking does not exist

	Booking Booking // as it stands afterwards
	Refusal *events.Cause
}

func (a *Answer) answer() *Answer { return a }

type call interface {
	saga.Message
	answer() *Answer
}

// onCall declares a rule for a call about a booking that must exist.
func onCall[C call](decide func(*State, *Booking, C, time.Time) ([]events.Event, *events.Cause), emits ...events.Event) saga.Rule[State] {
	return onRow(func(s *State, b *Booking, c C, now time.Time) (emitted []events.Event) {
		a := c.answer()
		if !b.exists() || a.Customer != "" && a.Customer != b.UserID {
			a.Booking, a.Refusal = Booking{}, noBooking()
			return nil
		}
		emitted, a.Refusal = decide(s, b, c, now)
		a.Booking = *b
		return emitted
	}, emits...)
}

// open starts a booking, with the answers and wishes that came before its request.
func (s *State) open(b *Booking, id uuid.UUID, r events.Request, now time.Time) {
	*b = Booking{
		ID: id, Seq: b.Seq, Gates: b.Gates, Wishes: b.Wishes, Status: Pending, CreatedAt: now, ExpiresAt: now.Add(s.Settings.BookingTTL),
		UserID: r.UserID, Subtotal: r.Subtotal, Currency: r.Currency,
		CouponCodes: r.CouponCodes, QuoteID: r.QuoteID, PaymentMethod: r.PaymentMethod, Metadata: r.Metadata,
	}
	b.SlotID, b.Quantity = r.SlotID, r.Quantity
	for _, item := range r.Items {
		b.Lines = append(b.Lines, Line{Item: events.Item{RequestedItem: item.RequestedItem}})
	}
	if r.HoldSeconds > 0 {
		b.Hold = &Hold{Seconds: r.HoldSeconds, Waitlist: r.Waitlist}
	}
}

// acknowledge has nothing to add: opening the booking has started its deadline.
func acknowledge(*State, *Booking, *events.BookingRequested, time.Time) []events.Event { return nil }

// never is the deadline of a booking on the waiting list, which inventory ends when sales close.
var never = time.Date(9999, time.January, 1, 0, 0, 0, 0, time.UTC)

func joinLine(s *State, b *Booking, e *events.SlotAwaited, now time.Time) []events.Event {
	if stage := b.Stage(); stage != Requested && stage != Priced {
		return nil
	}
	lines, refusal := s.agree(b, &e.Facts, now)
	if refusal != nil {
		return reject(b, e.Facts, *refusal)
	}
	s.claimQuote(b)
	b.setLines(lines)
	b.enter(InLine, events.AwaitsPlaces)
	if e.Waitlist {
		b.ExpiresAt = never
	}
	return nil
}

func takePlaces(s *State, b *Booking, e *events.SlotReserved, now time.Time) []events.Event {
	if stage := b.Stage(); stage == Paused || stage == Paying || stage == Rejected {
		return nil
	}
	lines, refusal := s.agree(b, &e.Facts, now)
	if _, off := s.calledOff(e.SlotIDs()); off && refusal == nil {
		refusal = events.Refuse(events.SlotNotOnSale, "the slot has been called off")
	}
	if refusal != nil {
		return reject(b, e.Facts, *refusal)
	}
	s.claimQuote(b)
	s.moveLines(lines, now)
	b.Score = e.Score
	b.setLines(lines)
	if hold := b.hold(); hold.Seconds > 0 {
		length := time.Duration(hold.Seconds) * time.Second
		if hold.ByCustomer && b.Stage() != InLine {
			length = min(length, s.Settings.BookingTTL)
		}
		b.ExpiresAt = now.Add(length)
	}
	return b.proceed(b.over(e.Facts), now)
}

// over passes an event's facts on, with any field that booking does not store, and with booking's own items.
func (b *Booking) over(facts events.Facts) events.Facts {
	if b.Lines != nil {
		facts.SetOrder(b.Order())
	}
	return facts
}

func reject(b *Booking, facts events.Facts, cause events.Cause) []events.Event {
	b.enter(Rejected)
	return saga.Emit(&events.BookingRejected{Facts: facts, Cause: cause})
}

func confirm(s *State, b *Booking, e *events.PromoCommitted, now time.Time) []events.Event {
	if slot, off := s.calledOff(e.SlotIDs()); off {
		return s.cancelPending(b, slot.change(), now)
	}
	b.Status, b.ConfirmedAt = Confirmed, &now
	return saga.Emit(&events.BookingConfirmed{Facts: b.over(e.Facts)})
}

// confirmThenCancelWished does the second even if the first is done, since a recall may have found only the confirmation published.
func confirmThenCancelWished(s *State, b *Booking, e *events.PromoCommitted, now time.Time) []events.Event {
	return append(onlyIfPending(confirm)(s, b, e, now), s.cancelWished(b, now)...)
}

func fail[E events.Undo](s *State, b *Booking, e E, now time.Time) []events.Event {
	if undone, ok := events.Event(e).(*events.PromoRolledBack); ok {
		b.Temporary = undone.Temporary
	}
	created := b.Stage() == Paying
	s.end(b, Failed, e.Why(), now)
	return saga.Emit(&events.BookingFailed{Facts: *e.Known(), Cause: b.Cause, Created: created, Temporary: b.Temporary})
}

// Expire is the command that a booking's deadline gives.
type Expire struct{ saga.Command }

func expire(s *State, b *Booking, _ *Expire, now time.Time) []events.Event {
	if b.Status != Pending || now.Before(b.ExpiresAt) {
		return nil
	}
	return s.lapse(b, *events.Refuse(events.Expired, "the booking was not confirmed by its deadline"), now)
}

func stopHoarding(s *State, b *Booking, e *events.UnpaidLimitExceeded, now time.Time) []events.Event {
	return s.lapse(b, e.Cause, now)
}

// lapse ends a booking first, and has the others undo their steps afterwards.
func (s *State) lapse(b *Booking, cause events.Cause, now time.Time) []events.Event {
	created := b.Stage() == Paying
	s.end(b, Failed, cause, now)
	return saga.Emit(
		&events.BookingExpired{Facts: b.facts(), Cause: cause},
		&events.BookingFailed{Facts: b.facts(), Cause: cause, Created: created, Expired: true})
}

func (s *State) end(b *Booking, status Status, cause events.Cause, now time.Time) {
	b.Status, b.Cause, b.EndedAt, b.Awaiting = status, cause, &now, nil
	if b.ConfirmedAt == nil {
		s.freeQuote(b)
	}
}
