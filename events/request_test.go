package events_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/pavane-saga/pavane/events"
)

// atEveryLimit is valid, with no room to spare.
func atEveryLimit() events.Request {
	id := strings.Repeat("é", 100)
	return events.Request{
		UserID: id, SlotID: id, Quantity: 10_000, Subtotal: math.MaxInt64, Currency: "JPY", PaymentMethod: &id,
		CouponCodes: slices.Repeat([]string{id}, 20), Metadata: map[string]string{"k": strings.Repeat("v", 4095)},
	}
}

func TestARequestAtEveryLimitIsValidAndKeptWhole(t *testing.T) {
	r := atEveryLimit()
	if refusal := r.Check(); refusal != nil || !r.Same(new(r.Clipped())) {
		t.Errorf("it is refused (%v), or clipped", refusal)
	}
}

func TestCheckNamesTheFieldThatIsWrong(t *testing.T) {
	for i, c := range []struct {
		field string
		spoil func(*events.Request)
	}{
		{"userId", func(r *events.Request) { r.UserID += "x" }},
		{"userId", func(r *events.Request) { r.UserID = " \t" }},
		{"slotId", func(r *events.Request) { r.SlotID = "" }},
		{"quantity", func(r *events.Request) { r.Quantity++ }},
		{"quantity", func(r *events.Request) { r.Quantity = 0 }},
		{"subtotal", func(r *events.Request) { r.Subtotal = -1 }},
		{"currency", func(r *events.Request) { r.Currency = "eur" }},
		{"currency", func(r *events.Request) { r.Currency = "ABC" }},
		{"currency", func(r *events.Request) { r.Currency = "" }},
		{"couponCodes", func(r *events.Request) { r.CouponCodes = append(r.CouponCodes, "x") }},
		{"couponCodes", func(r *events.Request) { r.CouponCodes[19] = " " }},
		{"paymentMethod", func(r *events.Request) { r.PaymentMethod = new("") }},
		{"metadata", func(r *events.Request) { r.Metadata["l"] = "" }},
	} {
		r := atEveryLimit()
		c.spoil(&r)
		if refusal := r.Check(); refusal.Code() != events.InvalidRequest || !strings.Contains(refusal.Detail, c.field) {
			t.Errorf("case %d: got %v, want a refusal of %s", i, refusal, c.field)
		}
		if r.Same(new(atEveryLimit())) {
			t.Errorf("case %d: Same overlooks %s", i, c.field)
		}
	}
}
