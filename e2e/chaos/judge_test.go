package main

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/internal/system/embedded/gateway"
	"github.com/pavane-saga/pavane/saga"
	"github.com/pavane-saga/pavane/services/booking"
	"github.com/pavane-saga/pavane/services/inventory"
	"github.com/pavane-saga/pavane/services/ledger"
	"github.com/pavane-saga/pavane/services/payment"
	"github.com/pavane-saga/pavane/services/promo"
)

// soundRun has a confirmed wallet booking, a card booking cancelled for half, one that found the slot sold out, and a waiter.
func soundRun() (*sale, books) {
	u, hall, c := &user{id: "ann", funds: 5000}, &slot{id: "hall", capacity: 2, maxPerUser: 2, seated: true}, &coupon{"TEN", 1}
	stall := &offer{id: "hall", slots: []*slot{hall}, refundPercent: 50}
	one := []item{{offer: stall, quantity: 1}}
	s := &sale{[]*user{u}, []*slot{hall}, []*offer{stall}, []*coupon{c}, []*order{
		{id: uuid.New(), user: u, items: []item{{offer: stall, quantity: 2}}, coupon: c, told: booking.Confirmed},
		{id: uuid.New(), user: u, items: one, card: gateway.CardVisa, change: cancelled, toldRefund: new(int64(500))},
		{id: uuid.New(), user: u, items: one, told: booking.Failed, toldReason: events.SoldOut},
		{id: uuid.New(), user: u, items: one, hold: waitlisted},
	}}
	b := books{
		bookings: map[uuid.UUID]booking.BookingView{},
		slots:    map[string]inventory.Slot{"hall": {Sold: 2, Waiting: 1}},
		coupons:  map[string]promo.Coupon{"TEN": {Redeemed: 1}},
		accounts: map[string]ledger.Balance{"wallet:ann": {Balance: "3200"}, "supplier:hall": {Balance: "2500"}},
		intents:  []gateway.Book{{Metadata: map[string]string{payment.BookingTag: s.orders[1].id.String()}, Captured: 1000, Refunded: 500}},
	}
	for i, v := range []booking.BookingView{
		{Status: booking.Confirmed, Total: 1800, Charged: 1800, ConfirmedAt: &time.Time{}, Items: []booking.ItemView{{Seats: []string{"S1", "S2"}}}},
		{Status: booking.Cancelled, Total: 1000, Charged: 1000, Refund: 500, Refunded: 500, ConfirmedAt: &time.Time{}, Items: []booking.ItemView{{Cancelled: 1}}},
		{Status: booking.Failed, Reason: events.SoldOut, Items: []booking.ItemView{{}}},
		{Status: booking.Pending, Awaiting: []string{events.AwaitsPlaces}, Items: []booking.ItemView{{}}},
	} {
		v.ID, v.UserID, v.Items[0].OfferID, v.Items[0].Quantity = s.orders[i].id, "ann", "hall", s.orders[i].items[0].quantity
		b.bookings[v.ID] = v
	}
	return s, b
}

func TestTheJudgeFindsEachKindOfHarm(t *testing.T) {
	if problems := judge(soundRun()); problems != nil {
		t.Fatal(problems)
	}
	for want, harm := range map[string]func(*sale, *books){
		"is lost":                    func(s *sale, b *books) { delete(b.bookings, s.orders[2].id) },
		"nobody asked":               func(_ *sale, b *books) { b.bookings[uuid.New()] = booking.BookingView{} },
		"should have ended":          func(s *sale, b *books) { b.bookings[s.orders[2].id] = booking.BookingView{Status: booking.Pending} },
		"told that it was confirmed": func(s *sale, _ *books) { s.orders[2].told = booking.Confirmed },
		"was told EXPIRED":           func(s *sale, _ *books) { s.orders[2].toldReason = events.Expired },
		"another refund":             func(s *sale, _ *books) { *s.orders[1].toldRefund = 1000 },
		"the customer cancelled":     func(s *sale, _ *books) { s.orders[0].change = cancelled },
		"nobody cancelled":           func(s *sale, _ *books) { s.orders[1].change = kept },
		"never have been confirmed":  func(s *sale, _ *books) { s.users[0].blocked = true },
		"gave no cause":              func(s *sale, _ *books) { s.slots[0].capacity = plenty },
		"1 places empty beside":      func(s *sale, _ *books) { s.slots[0].capacity = 3 },
		"counts 0 waiters":           func(_ *sale, b *books) { b.slots["hall"] = inventory.Slot{Sold: 2} },
		"is sold twice":              func(s *sale, b *books) { b.bookings[s.orders[0].id].Items[0].Seats[1] = "S1" },
		"the wrong seats":            func(s *sale, _ *books) { s.orders[0].items[0].seats = []string{"S2", "S3"} },
		"has not moved":              func(s *sale, _ *books) { s.slots[0].moves = true },
		"500 is paid; want 1000":     func(s *sale, _ *books) { s.slots[0].calledOff = true },
		"2 of hall left, want 1":     func(s *sale, _ *books) { s.orders[0].change = oneUnitCancelled },
		"0 is paid; want 90":         func(s *sale, _ *books) { s.orders[0].change = givenGoodwill },
		"oversold":                   func(s *sale, _ *books) { s.slots[0].capacity = 1 },
		"over its limit":             func(s *sale, _ *books) { s.slots[0].maxPerUser = 1 },
		"overused":                   func(s *sale, _ *books) { s.coupons[0].maxUses = 0 },
		"overdrawn":                  func(s *sale, _ *books) { s.users[0].funds = 1000 },
		"1 held":                     func(_ *sale, b *books) { b.slots["hall"] = inventory.Slot{Sold: 2, Held: 1} },
		"1 reserved":                 func(_ *sale, b *books) { b.coupons["TEN"] = promo.Coupon{Redeemed: 1, Reserved: 1} },
		"wallet:ann has 1400":        func(_ *sale, b *books) { b.accounts["wallet:ann"] = ledger.Balance{Balance: "1400"} },
		"holds has 7":                func(_ *sale, b *books) { b.accounts["holds"] = ledger.Balance{Balance: "7"} },
		"charged 2 times":            func(_ *sale, b *books) { b.intents = append(b.intents, b.intents[0]) },
		"cost its card 1000":         func(_ *sale, b *books) { b.intents[0].Refunded = 0 },
		"still holds":                func(_ *sale, b *books) { b.intents[0].Held = 1 },
		"for no card booking":        func(_ *sale, b *books) { b.intents = append(b.intents, gateway.Book{}) },
	} {
		s, b := soundRun()
		harm(s, &b)
		if err := errors.Join(judge(s, b)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestTheJudgeTakesAVoidOnlyForAFullRefund(t *testing.T) {
	for percent, sound := range map[int]bool{100: true, 50: false} {
		s, b := soundRun()
		voided := b.bookings[s.orders[1].id]
		voided.Charged, voided.Refund, voided.Refunded = 0, 0, 0
		b.bookings[voided.ID], b.accounts["supplier:hall"] = voided, ledger.Balance{Balance: "2000"}
		b.intents[0].Captured, b.intents[0].Refunded = 0, 0
		s.offers[0].refundPercent, *s.orders[1].toldRefund = percent, int64(10*percent)
		if problems := judge(s, b); (problems == nil) != sound {
			t.Errorf("at %d%%: %v", percent, problems)
		}
	}
}

func TestTheJudgeWantsExactlyTheBadRecordsParked(t *testing.T) {
	bad, at := []*kgo.Record{{Topic: "cancellation-requested", Offset: 7}}, place{"cancellation-requested", 0, 7}
	if problems := judgeDeadLetters(bad, "", map[string]map[place]saga.DeadLetter{"booking": {at: {}}, "tracker": {at: {}}}); problems != nil {
		t.Error(problems)
	}
	if problems := judgeDeadLetters(bad, "", map[string]map[place]saga.DeadLetter{"booking": {at: {}}, "fraud": {at: {}}}); len(problems) != 2 {
		t.Errorf("want one missing in tracker and one too many in fraud, got %v", problems)
	}
}
