package booking

import (
	"time"

	"github.com/google/uuid"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/saga"
)

// onEvent declares a rule for a pending booking. Any event that carries the request may be the first
// that booking hears of it, so each opens the booking, or cancels it if a cancellation is waiting.
func onEvent[E events.Carrier](decide func(*State, *Booking, E, time.Time) []events.Event, emits ...events.Event) saga.Rule[State] {
	return saga.On(func(s *State, e E, now time.Time) (emitted []events.Event) {
		facts := e.Known()
		b, seen := s.Bookings[facts.BookingID]
		switch {
		case !seen:
			b = s.open(facts.BookingID, facts.Clipped(), now)
			emitted = decide(s, &b, e, now)
		case b.Status == Pending:
			emitted = decide(s, &b, e, now)
		case b.Status == Noted:
			words := b.Detail
			b = s.open(facts.BookingID, facts.Clipped(), now)
			emitted = s.cancel(&b, words, 0, now)
		}
		s.Bookings[b.ID] = b
		return emitted
	}, append(emits, &events.BookingCancelled{})...)
}

func (s *State) open(id uuid.UUID, r events.Request, now time.Time) Booking {
	return Booking{
		ID: id, Status: Pending, CreatedAt: now, ExpiresAt: now.Add(s.Settings.BookingTTL),
		UserID: r.UserID, SlotID: r.SlotID, Quantity: r.Quantity, Subtotal: r.Subtotal, Currency: r.Currency,
		CouponCodes: r.CouponCodes, QuoteID: r.QuoteID, PaymentMethod: r.PaymentMethod, Metadata: r.Metadata,
	}
}

// acknowledge has nothing to add: opening the booking has started its deadline.
func acknowledge(*State, *Booking, *events.BookingRequested, time.Time) []events.Event { return nil }

func create(s *State, b *Booking, e *events.SlotReserved, now time.Time) []events.Event {
	if b.Checked {
		return nil
	}
	b.Checked = true
	policy, refusal := s.agree(b, &e.Request, now)
	if refusal != nil {
		return saga.Emit(&events.BookingRejected{Facts: e.Facts, Cause: *refusal})
	}
	s.claimQuote(b)
	b.Created, b.Tiers = true, policy.Tiers
	b.Score, b.Discount, b.SupplierID, b.StartsAt = e.Score, e.TotalDiscount, e.SupplierID, e.StartsAt
	return saga.Emit(&events.BookingCreated{Facts: e.Facts})
}

func requireAction(_ *State, b *Booking, _ *events.PaymentActionRequired, _ time.Time) []events.Event {
	b.ActionRequired = true
	return nil
}

func confirm(_ *State, b *Booking, e *events.PromoCommitted, now time.Time) []events.Event {
	b.Status, b.ConfirmedAt = Confirmed, &now
	return saga.Emit(&events.BookingConfirmed{Facts: e.Facts})
}

func fail[E events.Undo](s *State, b *Booking, e E, now time.Time) []events.Event {
	s.end(b, Failed, e.Why(), now)
	return saga.Emit(&events.BookingFailed{Facts: *e.Known(), Cause: b.Cause, Created: b.Created})
}

// Expire is the command that a booking's deadline gives.
type Expire struct{ saga.Command }

func expire(s *State, c *Expire, now time.Time) []events.Event {
	b := s.Bookings[c.BookingID]
	if b.Status != Pending || now.Before(b.ExpiresAt) {
		return nil
	}
	s.end(&b, Failed, *events.Refuse(events.Expired, "the booking was not confirmed by its deadline"), now)
	s.Bookings[b.ID] = b
	return saga.Emit(
		&events.BookingExpired{Facts: b.facts(), Cause: b.Cause},
		&events.BookingFailed{Facts: b.facts(), Cause: b.Cause, Created: b.Created})
}

func (s *State) end(b *Booking, status Status, cause events.Cause, now time.Time) {
	b.Status, b.Cause, b.EndedAt = status, cause, &now
	if b.ConfirmedAt == nil {
		s.freeQuote(b)
	}
}

// Total is what the customer pays.
func (b *Booking) Total() int64 { return b.Subtotal - b.Discount }

func (b *Booking) request() events.Request {
	return events.Request{
		UserID: b.UserID, SlotID: b.SlotID, Quantity: b.Quantity, Subtotal: b.Subtotal, Currency: b.Currency,
		CouponCodes: b.CouponCodes, QuoteID: b.QuoteID, PaymentMethod: b.PaymentMethod, Metadata: b.Metadata,
	}
}

// facts are for an event that answers no other event.
func (b *Booking) facts() events.Facts {
	facts := events.Facts{Header: events.Header{BookingID: b.ID}, Request: b.request()}
	if b.Created {
		facts.Progress = events.Progress{
			Score: b.Score, BatchID: new(b.ID), TotalDiscount: b.Discount, DiscountedSubtotal: b.Total(),
			ReservationID: new(b.ID), SupplierID: b.SupplierID, StartsAt: b.StartsAt,
		}
	}
	if b.ConfirmedAt != nil {
		facts.HoldID = new(b.ID)
	}
	return facts
}
