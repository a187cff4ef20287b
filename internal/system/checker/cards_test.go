package checker_test

import (
	"testing"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/internal/system/checker"
	"github.com/pavane-saga/pavane/services/booking"
)

const inReview = "MANUAL_REVIEW"

func outside(may checker.Outside) change { return func(s *situation) { s.Outside = may } }

var cancel = &booking.Cancel{Command: first}

// A cancellation grants 1350 of 1800, or 75% of what is left once booking has heard of a refund at the gateway.
func TestExploreACardThatOthersTouch(t *testing.T) {
	explore(t, variants{
		"a small refund in the dashboard": variant([]string{confirmed, "CONFIRMED for 1400", calledOff, feeIsKept, "CANCELLED for 350", "CANCELLED for 50"},
			byCard(0), outside(checker.Outside{Refund: 400}), undisturbed, may(cancel), onlyCardsAreLate),
		"a refund of more than is granted": variant([]string{confirmed, "CONFIRMED for 200", calledOff, feeIsKept, "CANCELLED for 200", "CANCELLED for 50"},
			byCard(0), outside(checker.Outside{Refund: 1600}), undisturbed, may(cancel), onlyCardsAreLate),
		"a part capture": variant(ends(confirmed, "CONFIRMED for 1000", feeIsKept, "CANCELLED for 250"),
			byCard(0), outside(checker.Outside{Capture: 1000}), onlyCardsAreLate),
		"a dispute that is won or lost": variant([]string{confirmed, "CONFIRMED for 0", calledOff, feeIsKept, "CANCELLED for -1350", inReview},
			byCard(0), outside(checker.Outside{Disputes: 1}), undisturbed, may(cancel), onlyCardsAreLate),
		"a gateway out of reach until the deadline": variant(ends(confirmed, feeIsKept, events.PaymentUnavailable),
			byCard(0), outside(checker.Outside{Overdue: true}), onlyCardsAreLate),
	})
}

func TestExploreAChallengeThatIsAbandoned(t *testing.T) {
	explore(t, variants{
		"for another card": variant([]string{unpaid, failedOnce, confirmed, "3-D Secure", inReview},
			held, func(s *situation) { s.Mishaps = 1 }, undisturbed, may(payBy("card", card), payBy("other card", card)), onlyPaymentIsLate),
	})
}

func TestExploreAChallengeThatKeepsTooManyPlaces(t *testing.T) {
	many := func(s *situation) { s.slot.Capacity, s.request.Quantity, s.request.Subtotal = 21, 21, 21_000 }
	explore(t, variants{
		"one over the limit": variant([]string{"CONFIRMED for 18900", events.UserLimitReached, events.PaymentDeclined, inReview},
			many, byCard(1), undisturbed, onlyPaymentIsLate),
	})
}

func TestExploreAPaymentThatForgets(t *testing.T) {
	forgets := func(s *situation) { s.Forgets = "payment" }
	explore(t, variants{
		"smoothly": variant(ends(confirmed, feeIsKept), byCard(0), forgets, onlyPaymentIsLate),
	})
}
