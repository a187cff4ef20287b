package booking

import (
	"math"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/saga"
)

var noon = time.Date(2030, time.January, 1, 12, 0, 0, 0, time.UTC)

func TestRefund(t *testing.T) {
	tiers := []Tier{{24, 50}, {1_000_000, 90}, {72, 100}, {0, 10}}
	for _, c := range []struct {
		name     string
		status   Status
		tiers    []Tier
		startsAt time.Time
		granted  int
		refund   int64
	}{
		{"the longest tier that fits", Confirmed, tiers, noon.Add(100 * time.Hour), 0, 999},
		{"a tier includes its own hour", Confirmed, tiers, noon.Add(72 * time.Hour), 0, 999},
		{"a half rounds up", Confirmed, tiers, noon.Add(72*time.Hour - time.Millisecond), 0, 500},
		{"the longest, not the kindest, centuries ahead", Confirmed, tiers, noon.AddDate(5000, 0, 0), 0, 899},
		{"at the start", Confirmed, tiers, noon, 0, 100},
		{"after the start", Confirmed, tiers, noon.Add(-time.Millisecond), 0, 0},
		{"no tiers", Confirmed, nil, noon.Add(time.Hour), 0, 0},
		{"an operator grants more", Confirmed, tiers, noon, 80, 799},
		{"but never less", Confirmed, tiers, noon.Add(24 * time.Hour), 20, 500},
		{"never confirmed", Pending, nil, noon, 0, 999},
	} {
		b := Booking{Status: c.status, Subtotal: 1100, Discount: 101, Tiers: c.tiers, StartsAt: &c.startsAt}
		if _, refund := b.refundAt(noon, c.granted); refund != c.refund {
			t.Errorf("%s: got %d, want %d", c.name, refund, c.refund)
		}
	}
}

var freshQuote, staleQuote, takenQuote = uuid.UUID{1}, uuid.UUID{2}, uuid.UUID{3}

func pricedState() *State {
	quote := func(id uuid.UUID, left time.Duration, holder *uuid.UUID) Quote {
		return Quote{id, "ann", "gala", 2, 1500, "EUR", noon.Add(left), holder}
	}
	return &State{
		Bookings: map[uuid.UUID]Booking{}, Keyed: map[UserKey]uuid.UUID{},
		Offers: map[string]Offer{"gala": {UnitPrice: 1000, Currency: "EUR"}, "palace": {UnitPrice: math.MaxInt64/2 + 1, Currency: "EUR"}},
		Quotes: map[uuid.UUID]Quote{
			freshQuote: quote(freshQuote, time.Millisecond, nil), staleQuote: quote(staleQuote, 0, nil), takenQuote: quote(takenQuote, time.Hour, &uuid.Max),
		},
	}
}

func TestPrice(t *testing.T) {
	for _, c := range []struct {
		name     string
		request  events.Request
		subtotal int64
		reason   string
	}{
		{"by the offer", events.Request{SlotID: "gala", Quantity: 3}, 3000, ""},
		{"no offer", events.Request{SlotID: "other", Quantity: 1}, 0, events.OfferNotFound},
		{"an overflow", events.Request{SlotID: "palace", Quantity: 2}, 0, events.InvalidRequest},
		{"by a quote, in its last moment", events.Request{UserID: "ann", QuoteID: &freshQuote}, 1500, ""},
		{"with its slot and quantity", events.Request{UserID: "ann", QuoteID: &freshQuote, SlotID: "gala", Quantity: 2}, 1500, ""},
		{"with another slot", events.Request{UserID: "ann", QuoteID: &freshQuote, SlotID: "palace"}, 0, events.PriceMismatch},
		{"with another quantity", events.Request{UserID: "ann", QuoteID: &freshQuote, Quantity: 3}, 0, events.PriceMismatch},
		{"another user's quote", events.Request{UserID: "bob", QuoteID: &freshQuote}, 0, events.QuoteNotFound},
		{"no such quote", events.Request{UserID: "ann", QuoteID: &uuid.Max}, 0, events.QuoteNotFound},
		{"an expired quote", events.Request{UserID: "ann", QuoteID: &staleQuote}, 0, events.QuoteExpired},
		{"a used quote", events.Request{UserID: "ann", QuoteID: &takenQuote}, 0, events.QuoteAlreadyUsed},
	} {
		if refusal := pricedState().price(&c.request, noon); c.request.Subtotal != c.subtotal || refusal.Code() != c.reason {
			t.Errorf("%s: got %d and %v, want %d and %q", c.name, c.request.Subtotal, refusal, c.subtotal, c.reason)
		}
	}
}

func TestAKeyMakesOneBookingForEachUser(t *testing.T) {
	s, limited := pricedState(), &events.Cause{Reason: "RATE_LIMITED"}
	for i, c := range []struct {
		name, user, slot string
		objection        *events.Cause
		made             bool
		earlier          uuid.UUID
	}{
		{"a refusal leaves the key free", "ann", "other", nil, false, uuid.Nil},
		{"so does an objection", "ann", "gala", limited, false, uuid.Nil},
		{"the first", "ann", "gala", nil, true, uuid.Nil},
		{"a repeat, whatever the objection", "ann", "gala", limited, false, uuid.UUID{3}},
		{"another user", "bob", "gala", nil, true, uuid.Nil},
	} {
		command := &Place{
			Command: saga.Command{BookingID: uuid.UUID{byte(i + 1)}}, Key: "k", Objection: c.objection,
			Request: events.Request{UserID: c.user, SlotID: c.slot, Quantity: 1},
		}
		if made := place(s, command, noon) != nil; made != c.made || command.Earlier != c.earlier {
			t.Errorf("%s: made a booking: %t, and found %s", c.name, made, command.Earlier)
		}
	}
}
