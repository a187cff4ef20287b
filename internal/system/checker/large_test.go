//go:build !race

// The checker has one goroutine, so the race detector would only make these ten times slower.

package checker_test

import (
	"testing"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/internal/system/checker"
	"github.com/pavane-saga/pavane/services/booking"
)

func TestExploreTwoBookings(t *testing.T) {
	exploreLarge(t, variants{
		"the user's last places":  oneLoses(events.UserLimitReached, func(s *situation) { s.slot.MaxPerUser = new(int64(3)) }),
		"the last coupon use":     oneLoses(events.CouponExhausted, func(s *situation) { s.coupon.MaxUses = new(int64(1)) }),
		"the user's last use":     oneLoses(events.CouponExhausted, func(s *situation) { s.coupon.MaxUsesPerUser = new(int64(1)) }),
		"one wallet":              oneLoses(events.InsufficientFunds, func(s *situation) { s.deposit = 3599 }),
		"one quote":               oneLoses(notStarted, quoted),
		"one quote and published": oneLoses(events.QuoteAlreadyUsed, quoted, published),
	})
}

func TestExploreOneMishapInAnyOrder(t *testing.T) { exploreLarge(t, everyRefund(byCard(1))) }

// A mishap is a decline, 3-D Secure, or an authorization that lands late.
func TestExploreTwoPayments(t *testing.T) {
	exploreLarge(t, variants{
		"a card, then the wallet": variant(ends(unpaid, failedOnce, confirmed, feeIsKept, "3-D Secure", "MANUAL_REVIEW"),
			held, oneMishap, onlyCardsAreLate, may(payBy("card", card), payBy("wallet", booking.Payment{}))),
		"two cards at 3-D Secure": variant([]string{unpaid, failedOnce, failedTwice, confirmed, "3-D Secure", "MANUAL_REVIEW"},
			held, undisturbed, onlyPaymentIsLate, func(s *situation) { s.Mishaps = 2 }, may(payBy("card", card), payBy("other card", card))),
		"a card, then another": variant([]string{unpaid, failedOnce, confirmed, events.Expired, "3-D Secure", "MANUAL_REVIEW"},
			held, oneMishap, undisturbed, may(&booking.Expire{Command: first}, payBy("card", card), payBy("other card", card))),
	})
}

func TestExploreRevisionsOfACard(t *testing.T) {
	exploreLarge(t, variants{
		"two, with only payment late": variant(revised, twoRevisions, byCard(0), onlyPaymentIsLate),
		"one, with a refund that fails": variant([]string{confirmed, "PART for 1125", calledOff, feeIsKept, events.PaymentDeclined, "3-D Secure", "MANUAL_REVIEW"},
			undisturbed, may(cancelOne("gala"), &booking.Cancel{Command: first}), byCard(1), onlyPaymentIsLate),
	})
}

func TestExploreAMishapAfterAPartCapture(t *testing.T) {
	exploreLarge(t, variants{
		"and a cancellation": variant([]string{calledOff, feeIsKept, "CANCELLED for 250", events.PaymentDeclined, inReview},
			byCard(1), outside(checker.Outside{Capture: 1000}), undisturbed, will(cancel), onlyPaymentIsLate),
	})
}

func exploreLarge(t *testing.T, all variants) {
	if testing.Short() {
		t.Skip("these take seconds each")
	}
	explore(t, all)
}
