package checker_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/internal/system/checker"
	"github.com/pavane-saga/pavane/saga"
	"github.com/pavane-saga/pavane/services/booking"
	"github.com/pavane-saga/pavane/services/fraud"
	"github.com/pavane-saga/pavane/services/ledger"
	"github.com/pavane-saga/pavane/services/promo"
)

// lossyShop delivers events in the order in which they are emitted. Once the booking has an outcome,
// it numbers the deliveries to the ledger, inventory and promo, and drops those whose bit is set in lose.
type lossyShop struct {
	checker.Shop
	lose, losable int
	emitted       []string
}

func (s *lossyShop) give(t *testing.T, first saga.Message, now time.Time) {
	defer func() {
		if cause := recover(); cause != nil {
			t.Fatalf("a rule panicked: %v", cause)
		}
	}()
	nodes := s.Nodes()
	for queue := []saga.Message{first}; len(queue) > 0; queue = queue[1:] {
		for _, node := range nodes {
			if !node.Takes(queue[0]) {
				continue
			}
			status := s.Booking.Bookings[bookingIDs[0]].Status
			if status != "" && status != booking.Pending && slices.Contains([]string{"ledger", "inventory", "promo"}, node.Flow().Service) {
				if s.losable++; s.lose>>(s.losable-1)&1 == 1 {
					continue
				}
			}
			for _, e := range node.Apply(queue[0], now) {
				queue, s.emitted = append(queue, checker.OverTheWire(e, uuid.Nil, now)), append(s.emitted, e.Type().Name)
			}
			if err := node.CheckLimits(); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func (s *lossyShop) holdings() string {
	slot, coupon := s.Inventory.Slots["gala"], s.Promo.Coupons["TEN"]
	return fmt.Sprintln(slot.Held, slot.Sold, coupon.Reserved, coupon.Redeemed, checker.Describe(s.Ledger.Wallets), checker.Describe(s.Ledger.Holds))
}

func TestExploreARepairAfterEveryLoss(t *testing.T) {
	head := saga.Command{BookingID: bookingIDs[0]}
	cancel, goodwill := &booking.Cancel{Command: head}, &booking.Goodwill{Command: head, Key: "sorry", Amount: 100}
	one := &booking.Cancel{Command: head, Key: "one", ItemsWish: booking.ItemsWish{Items: []events.CancelledItem{{OfferID: "gala", Quantity: 1}}}}
	onHold := func(s *situation) { s.request.HoldSeconds = 60 }
	calledOff := &events.SlotChanged{SlotID: "gala", Version: 1, StartsAt: checker.Start.Add(48 * time.Hour), CalledOff: true, RefundPercent: 100}
	for name, c := range map[string]struct {
		change change
		later  []saga.Message
	}{
		"confirmed":                  {refunding(75), nil},
		"cancelled in part":          {refunding(75), []saga.Message{one}},
		"cancelled for a fee":        {refunding(75), []saga.Message{cancel, goodwill}},
		"cancelled, then called off": {refunding(75), []saga.Message{cancel, calledOff, &booking.Follow{Command: head}}},
		"refunded in two steps":      {refunding(100), []saga.Message{one, cancel}},
		"cancelled while on hold":    {onHold, []saga.Message{cancel}},
		"expired":                    {onHold, []saga.Message{&booking.Expire{Command: head}}},
	} {
		run := func(lose int) *lossyShop {
			v := variant(nil, c.change)
			s := &lossyShop{Shop: v.Shop, lose: lose}
			s.give(t, v.Requests[0], checker.Start)
			for i, m := range c.later {
				s.give(t, m, checker.Start.Add(time.Duration(i+1)*time.Hour))
			}
			return s
		}
		whole := run(0)
		for lose := range 1 << whole.losable {
			s := run(lose)
			for range 2 { // a second repair must change nothing
				repair := &lossyShop{Shop: s.Shop}
				if repair.give(t, &booking.Repeat{Command: head}, checker.Start.Add(9*time.Hour)); s.holdings() != whole.holdings() {
					t.Fatalf("%s, with deliveries %b lost: a repair leaves %s in place of %s", name, lose, s.holdings(), whole.holdings())
				}
			}
		}
	}
}

// The operator's command comes before the booking or after it, and only the earlier of the two gets what both want.
func TestExploreOperatorsAroundABooking(t *testing.T) {
	withdraw := &ledger.MakeDebit{Key: "k", Transfer: ledger.TransferRequest{Kind: ledger.KindWithdrawal, Account: "wallet:ann", Amount: 9000, Currency: "EUR"}}
	for _, c := range []struct {
		commands      []saga.Message
		event, reason string // that it emits, and for which a later booking fails
		evenAfter     bool
	}{
		{[]saga.Message{withdraw}, "FundsTransferred", events.InsufficientFunds, false},
		{[]saga.Message{&promo.EditCoupon{Code: "TEN"}}, "CouponChanged", events.CouponNotFound, false},
		{[]saga.Message{&fraud.Block{UserID: "ann"}}, "BlocklistChanged", events.FraudBlocked, true},
		{[]saga.Message{&fraud.Block{UserID: "ann"}, &fraud.Unblock{UserID: "ann"}}, "BlocklistChanged", "", true},
	} {
		for _, first := range []bool{true, false} {
			v := variant(nil)
			s, all, reason := &lossyShop{Shop: v.Shop}, slices.Concat(v.Requests, c.commands), ""
			if first {
				all, reason = slices.Concat(c.commands, v.Requests), c.reason
			}
			for _, m := range all {
				s.give(t, m, checker.Start)
			}
			if b := s.Booking.Bookings[bookingIDs[0]]; b.Reason != reason || slices.Contains(s.emitted, c.event) != (first || c.evenAfter) {
				t.Errorf("%T first (%t): the booking is %s (%s), after %v", c.commands[0], first, b.Status, b.Reason, s.emitted)
			}
		}
	}
}

// A ledger that has missed earlier steps must neither move money nor answer for what it has not done.
func TestExploreALedgerThatIsBehind(t *testing.T) {
	sold := events.Facts{
		Header:  events.Header{BookingID: bookingIDs[0]},
		Request: events.Request{SlotID: "gala", Quantity: 1, Subtotal: 1000, Currency: "EUR", PaymentMethod: new("pm")},
	}
	revised := sold
	revised.Items, revised.Revision = sold.Order(), 1
	revised.Items[0].CancelWhole(100)
	repeated := &events.OutcomeRepeated{Facts: revised, Cause: events.Cause{Reason: events.Cancelled}, WasConfirmed: true}
	disputed := &events.PaymentDisputed{Facts: sold, Report: 1, Loss: 1000}
	service, s := ledger.New(), checker.NewShop().Ledger
	for i, c := range []struct {
		event              events.Event
		answers, transfers int
	}{
		{&events.BookingAmended{Facts: revised}, 0, 0},
		{disputed, 0, 0},
		{&events.PaymentAuthorized{Facts: sold}, 1, 1},
		{disputed, 1, 1},
		{disputed, 0, 1},
		{&events.BookingConfirmed{Facts: sold}, 1, 3}, // the capture, and then the dispute
		{repeated, 0, 3},
	} {
		if answers := service.Apply(s, c.event, checker.Start); len(answers) != c.answers || len(s.Transfers) != c.transfers {
			t.Fatalf("step %d, %s: %d answers and %d transfers, want %d and %d", i+1, c.event.Type().Name, len(answers), len(s.Transfers), c.answers, c.transfers)
		}
	}
}

// A booking service that has missed every earlier step confirms what the others hold, and not what its new row says.
func TestExploreABookingThatIsBehind(t *testing.T) {
	held := events.Facts{
		Header:   events.Header{BookingID: bookingIDs[0]},
		Request:  events.Request{UserID: "ann", SlotID: "gala", Quantity: 1, Subtotal: 1000, Currency: "EUR"},
		Progress: events.Progress{TotalDiscount: 100, DiscountedSubtotal: 900, SupplierID: "hall", StartsAt: &checker.Start},
	}
	got := booking.New(booking.Settings{}).Apply(checker.NewShop().Booking, &events.PromoCommitted{Facts: held}, checker.Start)
	if want := saga.Emit(&events.BookingConfirmed{Facts: held}); checker.Describe(got) != checker.Describe(want) {
		t.Fatalf("booking says %s in place of %s", checker.Describe(got), checker.Describe(want))
	}
}
