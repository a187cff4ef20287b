package booking

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/saga"
)

var (
	noon                               = time.Date(2030, time.January, 1, 12, 0, 0, 0, time.UTC)
	freshQuote, staleQuote, takenQuote = uuid.UUID{1}, uuid.UUID{2}, uuid.UUID{3}
)

func pricedState() *State {
	quote := func(id uuid.UUID, left time.Duration, holder *uuid.UUID) Quote {
		return Quote{ID: id, UserID: "ann", SlotID: "gala", Quantity: 2, Subtotal: 1500, Currency: "EUR", ExpiresAt: noon.Add(left), BookingID: holder}
	}
	s := &State{
		Bookings: map[uuid.UUID]Booking{}, Keyed: map[UserKey]uuid.UUID{}, Offers: map[string]Offer{},
		Policies: map[string]Policy{"usual": {ID: "usual", Active: true}},
		Quotes: map[uuid.UUID]Quote{
			freshQuote: quote(freshQuote, time.Millisecond, nil), staleQuote: quote(staleQuote, 0, nil), takenQuote: quote(takenQuote, time.Hour, &uuid.Max),
		},
	}
	for _, offer := range []Offer{
		{ID: "gala", UnitPrice: 1000, Currency: "EUR"},
		{ID: "child", SlotIDs: []string{"gala"}, UnitPrice: 400, Currency: "EUR"},
		{ID: "fee", SupplierID: "shop", UnitPrice: 150, Currency: "EUR"},
		{ID: "abroad", UnitPrice: 1000, Currency: "USD"},
		{ID: "palace", UnitPrice: math.MaxInt64/2 + 1, Currency: "EUR"},
		{ID: "castle", UnitPrice: math.MaxInt64/2 + 1, Currency: "EUR"},
	} {
		offer.PolicyID = "usual"
		s.Offers[offer.ID] = offer
	}
	return s
}

func oneOfEach(offerIDs ...string) (r events.Request) {
	for _, id := range offerIDs {
		r.Items = append(r.Items, events.Item{RequestedItem: events.RequestedItem{OfferID: id, Quantity: 1}})
	}
	return r
}

func TestPrice(t *testing.T) {
	for _, c := range []struct {
		name     string
		request  events.Request
		subtotal int64
		refusal  string
	}{
		{"by the offer", events.Request{SlotID: "gala", Quantity: 3}, 3000, ""},
		{"no offer", events.Request{SlotID: "other", Quantity: 1}, 0, "OFFER_NOT_FOUND: there is no offer other"},
		{"an overflow", events.Request{SlotID: "palace", Quantity: 2}, 0, "INVALID_REQUEST: item palace"},
		{"several items", oneOfEach("gala", "child", "fee"), 1550, ""},
		{"items that overflow together", oneOfEach("palace", "castle"), 0, "INVALID_REQUEST: the sum"},
		{"two currencies", oneOfEach("gala", "abroad"), 0, "INVALID_REQUEST: item abroad is priced in USD"},
		{"an item twice", oneOfEach("gala", "gala"), 0, "INVALID_REQUEST: item gala is given twice"},
		{"only a fee", oneOfEach("fee"), 0, "INVALID_REQUEST: at least one item"},
		{"by a quote, in its last moment", events.Request{QuoteID: &freshQuote}, 1500, ""},
		{"with its slot and quantity", events.Request{QuoteID: &freshQuote, SlotID: "gala", Quantity: 2}, 1500, ""},
		{"with another slot", events.Request{QuoteID: &freshQuote, SlotID: "palace"}, 0, events.PriceMismatch},
		{"with another quantity", events.Request{QuoteID: &freshQuote, Quantity: 3}, 0, events.PriceMismatch},
		{"another user's quote", events.Request{UserID: "bob", QuoteID: &freshQuote}, 0, events.QuoteNotFound},
		{"no such quote", events.Request{QuoteID: &uuid.Max}, 0, events.QuoteNotFound},
		{"an expired quote", events.Request{QuoteID: &staleQuote}, 0, events.QuoteExpired},
		{"a used quote", events.Request{QuoteID: &takenQuote}, 0, events.QuoteAlreadyUsed},
	} {
		if c.request.UserID == "" {
			c.request.UserID = "ann"
		}
		switch _, refusal := pricedState().price(&c.request, noon); {
		case refusal == nil && (c.refusal != "" || c.request.Subtotal != c.subtotal):
			t.Errorf("%s: got %d, want %d or %q", c.name, c.request.Subtotal, c.subtotal, c.refusal)
		case refusal != nil && (c.refusal == "" || !strings.HasPrefix(refusal.Reason+": "+refusal.Detail, c.refusal)):
			t.Errorf("%s: got %v, want %q", c.name, refusal, c.refusal)
		}
	}
}

func TestAnEarlyPaymentOutlivesADeadlineThatItsHoldReplaces(t *testing.T) {
	s, rules, late := pricedState(), New(Settings{}), noon.Add(time.Minute)
	facts := events.Facts{
		Header:  events.Header{BookingID: uuid.New()},
		Request: events.Request{UserID: "ann", SlotID: "gala", Quantity: 1, Subtotal: 1000, Currency: "EUR", HoldSeconds: 600},
	}
	rules.Apply(s, &events.BookingRequested{Facts: facts}, noon)
	rules.Apply(s, &events.PaymentRequested{Header: facts.Header, Key: "pay"}, late)
	facts.StartsAt = new(noon.Add(time.Hour))
	rules.Apply(s, &events.SlotReserved{Facts: facts}, late)
	if b := s.Bookings[facts.BookingID]; !b.at(Paying) {
		t.Errorf("it is %s %s, with %+v", b.Status, b.Stage(), b.Wishes)
	}
}

func TestAPartCancellationSurvivesARecallOfTheConfirmationAlone(t *testing.T) {
	s, rules := pricedState(), New(Settings{BookingTTL: time.Hour})
	facts := events.Facts{
		Header:   events.Header{BookingID: uuid.New(), OccurredAt: noon},
		Request:  events.Request{UserID: "ann", SlotID: "gala", Quantity: 2, Subtotal: 2000, Currency: "EUR"},
		Progress: events.Progress{DiscountedSubtotal: 2000, StartsAt: new(noon.Add(time.Hour))},
	}
	rules.Apply(s, &events.SlotReserved{Facts: facts}, noon)
	rules.Apply(s, &events.ItemsCancellationRequested{Header: facts.Header, Key: "one", Items: []events.CancelledItem{{OfferID: "gala", Quantity: 1}}}, noon)
	rules.Adopt(s, &events.BookingConfirmed{Facts: facts})
	for _, want := range []int{1, 0} {
		if emitted := rules.Apply(s, &events.PromoCommitted{Facts: facts}, noon); len(emitted) != want || s.Bookings[facts.BookingID].Revision != 1 {
			t.Errorf("want %d events and revision 1, got %v and %+v", want, emitted, s.Bookings[facts.BookingID])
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
		if made := New(Settings{}).Apply(s, command, noon) != nil; made != c.made || command.Earlier != c.earlier {
			t.Errorf("%s: made a booking: %t, and found %s", c.name, made, command.Earlier)
		}
	}
}
