package checker_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/httpapi"
	"github.com/pavane-saga/pavane/internal/system/checker"
	"github.com/pavane-saga/pavane/saga"
	"github.com/pavane-saga/pavane/services/booking"
	"github.com/pavane-saga/pavane/services/fraud"
	"github.com/pavane-saga/pavane/services/inventory"
)

var first = saga.Command{BookingID: bookingIDs[0]}

func will(messages ...saga.Message) change {
	return func(s *situation) { s.Requests = append(s.Requests, messages...) }
}

func may(messages ...saga.Message) change {
	return func(s *situation) { s.Interruptions = append(s.Interruptions, messages...) }
}

var lounge = inventory.Slot{ID: "lounge", Capacity: 1, SupplierID: "bar", StartsAt: checker.Start.Add(47 * time.Hour)}

// order is a gala ticket at 1000, a VIP one at 3000 that also takes the lounge's place, and a fee of 200. After 10% they cost 3780.
func order(s *situation) {
	s.slots = append(s.slots, lounge)
	s.offers = append(s.offers,
		booking.Offer{ID: "vip", SlotIDs: []string{"lounge", "gala"}, UnitPrice: 3000, Currency: "EUR", PolicyID: "usual"},
		booking.Offer{ID: "fee", SupplierID: "agency", UnitPrice: 200, Currency: "EUR", PolicyID: "usual"})
	s.request.Ask([]events.RequestedItem{
		{OfferID: "gala", SlotIDs: []string{"gala"}, Quantity: 1, Subtotal: 1000},
		{OfferID: "vip", SlotIDs: []string{"lounge", "gala"}, Quantity: 1, Subtotal: 3000},
		{OfferID: "fee", Quantity: 1, Subtotal: 200},
	})
}

const orderConfirmed, orderCancelled = "CONFIRMED for 3780", "CANCELLED for 945"

func TestExploreItems(t *testing.T) {
	explore(t, variants{
		"by a call":         variant(ends(orderConfirmed, orderCancelled), order),
		"published":         variant(ends(orderConfirmed, orderCancelled), order, published),
		"by card":           variant(ends(orderConfirmed, orderCancelled), order, byCard(0)),
		"one slot sold out": variant(ends(events.SoldOut), order, func(s *situation) { s.slots[0].Capacity = 0 }),
		"too few together":  variant(ends(events.SoldOut), order, func(s *situation) { s.slot.Capacity = 1 }),
		"a slot left out":   variant(ends(events.PriceMismatch), order, published, func(s *situation) { s.request.Items[1].SlotIDs = []string{"gala"} }),
		"a coupon for one slot": variant(ends("CONFIRMED for 3900", "CANCELLED for 975"), order,
			func(s *situation) { s.coupon.SlotIDs = []string{"lounge"} }),
	})
}

// held asks for a hold as long as the booking TTL, so that one deadline serves both.
func held(s *situation) { s.request.HoldSeconds = 900 }

var card = booking.Payment{PaymentMethod: new("pm_card_visa")}

func payBy(key string, payment booking.Payment) saga.Message {
	return &booking.Pay{Command: first, Key: key, Payment: payment}
}

const unpaid, failedOnce, failedTwice = "awaiting payment", "awaiting payment, failed", "awaiting payment, failed, failed"

func TestExploreHolds(t *testing.T) {
	wallet := payBy("wallet", booking.Payment{})
	short := func(s *situation) { s.deposit = 1799 }
	var fiveTries []saga.Message
	for _, key := range []string{"1", "2", "3", "4", "5"} {
		fiveTries = append(fiveTries, payBy(key, booking.Payment{}))
	}
	explore(t, variants{
		"paid twice":                  variant(ends(unpaid, confirmed, feeIsKept), held, may(wallet, payBy("again", booking.Payment{}))),
		"paid by event":               variant(ends(confirmed, feeIsKept), held, published, will(&events.PaymentRequested{Header: first, Key: "k"})),
		"paid by event, but poor":     variant(ends(failedOnce), held, published, short, will(&events.PaymentRequested{Header: first, Key: "k"})),
		"paid with no key":            variant(ends(unpaid), held, published, will(&events.PaymentRequested{Header: first})),
		"paid though not held":        variant(ends(confirmed, feeIsKept), published, may(wallet), will(&events.PaymentRequested{Header: first, Key: "k", PaymentMethod: card.PaymentMethod})),
		"a short wallet, then a card": variant(ends(unpaid, failedOnce, confirmed, feeIsKept), held, short, may(wallet, payBy("card", card))),
		"five failures": variant([]string{unpaid, failedOnce, failedTwice, failedTwice + ", failed", failedTwice + ", failed, failed", events.InsufficientFunds},
			held, short, undisturbed, may(fiveTries...)),
		"extended": variant(ends(unpaid, confirmed, feeIsKept), held, func(s *situation) { s.Deadlines = []time.Duration{time.Hour} },
			may(wallet, &booking.Extend{Command: first, Seconds: 7200, Longest: time.Hour}, &booking.Extend{Command: first, Seconds: 1, Longest: time.Hour})),
		"a gate's pause is extended": variant([]string{confirmed}, gated("risk"), undisturbed, will(says("risk", true)),
			may(&booking.Extend{Command: first, Seconds: 7200, Longest: time.Hour})),
		"nothing to extend": variant([]string{confirmed}, undisturbed, may(&booking.Extend{Command: first, Seconds: 7200, Longest: time.Hour})),
		"refused by its gate": variant([]string{events.GateRefused}, held, gated("age", "risk"), undisturbed, will(says("risk", false)),
			may(wallet, payBy("again", booking.Payment{}), &booking.AnswerGate{Command: first, Gate: "age", Passed: true})),
		"cancelled by its customer": variant([]string{unpaid, calledOff}, held, undisturbed,
			may(&booking.Cancel{Command: first, Answer: booking.Answer{Customer: "ann"}})),
		"not by another customer": variant([]string{unpaid}, held, undisturbed, may(
			&booking.Cancel{Command: first, Answer: booking.Answer{Customer: "bob"}}, &booking.Pay{Command: first, Answer: booking.Answer{Customer: "bob"}})),
		"another is blocked": variant([]string{unpaid}, held, undisturbed, may(&fraud.Block{UserID: "bob"})),
		"was once blocked": variant([]string{unpaid}, held, undisturbed,
			may(&events.BlocklistChanged{Header: events.Header{OccurredAt: checker.Start.Add(-time.Hour)}, UserID: "ann", Blocked: true})),
		"blocked": variant([]string{unpaid, confirmed, calledOff, events.FraudBlocked}, held, undisturbed, may(wallet, &fraud.Block{UserID: "ann"})),
	})
}

// afterFailures starts with a hold whose wallet has been short that often, so that no order of those tries is explored.
func afterFailures(n int) change {
	return func(s *situation) {
		s.deposit = 1799
		for try := range n {
			s.Opening = append(s.Opening, payBy(fmt.Sprint(try), booking.Payment{}))
		}
	}
}

func TestExploreTheLastPayment(t *testing.T) {
	const fourFailures = "awaiting payment, failed, failed, failed, failed"
	full := func(s *situation) {
		for key := range 500 {
			s.Opening = append(s.Opening, &events.PaymentRequested{Header: first, Key: fmt.Sprint(key), PaymentMethod: new("")})
		}
	}
	explore(t, variants{
		"at 3-D Secure": variant([]string{fourFailures, "3-D Secure", confirmed, events.PaymentDeclined, events.InsufficientFunds, "MANUAL_REVIEW"},
			held, undisturbed, onlyPaymentIsLate, oneMishap, afterFailures(4), may(payBy("card", card), payBy("wallet", booking.Payment{}))),
		"one request too many": variant([]string{unpaid}, held, undisturbed, full, may(payBy("wallet", booking.Payment{}))),
	})
}

func oneMishap(s *situation) { s.Mishaps = 1 }

func gated(gates ...string) change { return func(s *situation) { s.offer.Gates = gates } }

func says(gate string, passed bool) saga.Message {
	return &events.GateAnswered{Header: first, Gate: gate, Passed: passed}
}

func TestExploreGates(t *testing.T) {
	both := gated("age", "risk")
	byCall := func(gate string, passed bool) saga.Message {
		return &booking.AnswerGate{Command: first, Gate: gate, Passed: passed}
	}
	explore(t, variants{
		"both pass":   variant(ends(confirmed, feeIsKept), both, published, may(says("other", false)), will(says("age", true), byCall("risk", true))),
		"one refuses": variant(ends(events.GateRefused), both, published, may(byCall("age", true)), will(says("risk", false))),
		"either may say anything": variant([]string{"awaiting age and risk", "awaiting age", "awaiting risk", confirmed, events.GateRefused},
			both, undisturbed, may(says("age", true), says("age", false), byCall("risk", true), byCall("risk", false), byCall("other", true))),
		"with a hold": variant(ends("awaiting payment and risk", "awaiting risk", unpaid, confirmed, feeIsKept),
			gated("risk"), held, may(says("risk", true), payBy("wallet", booking.Payment{}))),
	})
}

func cancelOne(offerID string) *booking.Cancel {
	return &booking.Cancel{Command: first, Key: offerID, ItemsWish: booking.ItemsWish{Items: []events.CancelledItem{{OfferID: offerID, Quantity: 1}}}}
}

func expecting(refund int64, cancel *booking.Cancel) saga.Message {
	cancel.ExpectedRefund = &refund
	return cancel
}

func goodwill(amount int64) saga.Message {
	return &booking.Goodwill{Command: first, Key: "goodwill", Amount: amount}
}

// twoRevisions is one of two places cancelled at 75%, goodwill of 200, and the rest cancelled, in any order.
func twoRevisions(s *situation) {
	undisturbed(s)
	may(cancelOne("gala"), goodwill(200), &booking.Cancel{Command: first})(s)
}

// The amounts of twoRevisions. Goodwill after a part cancellation is 160 off the place that is left and 40 off the fee.
var revised = []string{
	confirmed, "CONFIRMED for 1600", "PART for 1125", "PART for 1000", "PART for 925",
	calledOff, feeIsKept, "CANCELLED for 400", "CANCELLED for 370", "CANCELLED for 250",
}

func TestExploreChanges(t *testing.T) {
	oneByEvent := func(key string, units int) saga.Message {
		return &events.ItemsCancellationRequested{Header: first, Key: key, Items: []events.CancelledItem{{OfferID: "gala", Quantity: units}}}
	}
	explore(t, variants{
		"two revisions": variant(revised, twoRevisions),
		"by event":      variant(ends("PART for 1125", feeIsKept), published, will(oneByEvent("k", 1)), may(oneByEvent("too many", 3), oneByEvent("", 1))),
		"as previewed": variant([]string{confirmed, "CONFIRMED for 1600", "PART for 1125", "PART for 925", calledOff, feeIsKept, "CANCELLED for 250"}, undisturbed,
			may(goodwill(200), expecting(675, cancelOne("gala")), expecting(675, &booking.Cancel{Command: first}), expecting(0, &booking.Cancel{Command: first}))),
		"too much goodwill": variant(ends(confirmed, feeIsKept), may(goodwill(1801))),
		"all given back":    variant(ends(confirmed, "CONFIRMED for 0", feeIsKept), may(goodwill(1800))),
		"the fee goes last": variant([]string{orderConfirmed, "PART for 3105", "PART for 1755", orderCancelled}, order, undisturbed, may(cancelOne("gala"), cancelOne("vip"))),
	})
}

func callOff(slotID string, percent int) saga.Message {
	return &inventory.CallOffSlot{Edit: inventory.Edit{SlotID: slotID}, RefundPercent: percent}
}

func put(slot inventory.Slot) saga.Message {
	return &inventory.PutSlot{Edit: inventory.Edit{SlotID: slot.ID}, Slot: slot}
}

func moved(slot inventory.Slot, by time.Duration) saga.Message {
	slot.StartsAt = slot.StartsAt.Add(by)
	return put(slot)
}

func TestExploreSlotsThatChange(t *testing.T) {
	postpone := func(s *situation) {
		s.slot.StartsAt = checker.Start.Add(time.Hour) // too near for any refund
		will(moved(s.slot, 30*24*time.Hour))(s)
	}
	explore(t, variants{
		"called off":             variant(ends(events.SlotNotOnSale), will(callOff("gala", 100))),
		"called off at 90%":      variant(ends(events.SlotNotOnSale, "CANCELLED for 180"), published, will(callOff("gala", 90))),
		"called off when held":   variant([]string{events.SlotNotOnSale, calledOff}, held, undisturbed, may(payBy("wallet", booking.Payment{})), will(callOff("gala", 100))),
		"one slot of an order":   variant([]string{events.SlotNotOnSale, calledOff, "PART for 1080"}, order, undisturbed, will(callOff("lounge", 100))),
		"every slot of an order": variant([]string{events.SlotNotOnSale, calledOff}, order, undisturbed, may(cancelOne("gala")), will(callOff("gala", 100))),
		"postponed":              variant(ends(confirmed, feeIsKept, "CANCELLED for 1800"), postpone),
		"postponed when held":    variant([]string{unpaid, confirmed}, held, undisturbed, postpone, may(payBy("wallet", booking.Payment{}))),
		"brought forward":        variant([]string{orderConfirmed}, order, undisturbed, will(moved(lounge, -46*time.Hour))),
	})
}

func TestExploreACatalogueThatChanges(t *testing.T) {
	dearer := booking.Offer{ID: "gala", UnitPrice: 2000, Currency: "EUR", PolicyID: "usual"}
	stricter, unedited := booking.Policy{ID: "usual", Active: true}, booking.Edit{Precondition: httpapi.Precondition{IfMatch: `"0"`}}
	edits := may(&booking.PutOffer{Edit: unedited, Offer: dearer}, &booking.PutPolicy{Edit: unedited, Policy: stricter})
	explore(t, variants{
		"under a call":              variant(ends(confirmed, feeIsKept, "CANCELLED for 1800", "CONFIRMED for 3600", "CANCELLED for 900", "CANCELLED for 3600"), edits),
		"under a published request": variant(ends(confirmed, feeIsKept, "CANCELLED for 1800", events.PriceMismatch), edits, published),
		"deleted":                   variant(ends(confirmed, feeIsKept, events.OfferNotFound), published, may(&booking.DeleteOffer{ID: "gala"}, &booking.DeletePolicy{ID: "usual"})),
	})
}

func TestExploreWaiting(t *testing.T) {
	waits := func(s *situation) { s.slot.Capacity, s.request.WaitSeconds, s.request.CouponCodes = 3, nil, nil }
	explore(t, variants{
		"in line": variant([]string{"CONFIRMED for 2000", "CANCELLED for 500", calledOff, events.SoldOut, soldOutForNow}, waits, twice, undisturbed,
			may(&booking.Cancel{Command: first})),
		"on the waiting list": variant(ends("awaiting places"), held, func(s *situation) { s.slot.Capacity, s.request.Waitlist = 1, true }),
		"until places are added": variant(ends(unpaid, confirmed, feeIsKept), held, quoted, published, may(payBy("wallet", booking.Payment{})), func(s *situation) {
			will(put(s.slot))(s)
			s.slot.Capacity, s.request.Waitlist = 1, true
		}),
		"a customer's turn is not cut short": variant([]string{unpaid, calledOff}, undisturbed, may(&booking.Cancel{Command: first}), func(s *situation) {
			will(put(s.slot))(s)
			s.slot.Capacity, s.request.Waitlist, s.request.HoldSeconds, s.byCustomer = 1, true, 3600, true
		}),
		"at the wrong price": variant(ends(events.PriceMismatch), held, published, func(s *situation) { s.slot.Capacity, s.request.Waitlist, s.request.Subtotal = 1, true, 1 }),
	})
}
