//go:build slow

package checker_test

import (
	"testing"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/internal/system/checker"
)

func TestExploreAMishapOfACardThatOthersTouch(t *testing.T) {
	mishap := func(endings ...string) []string {
		return append(endings, confirmed, calledOff, feeIsKept, events.PaymentDeclined, "3-D Secure", inReview)
	}
	explore(t, variants{
		"a refund in the dashboard": variant(mishap("CONFIRMED for 1400", "CANCELLED for 350", "CANCELLED for 50"),
			byCard(1), outside(checker.Outside{Refund: 400}), undisturbed, may(cancel), onlyPaymentIsLate),
		"a dispute": variant(mishap("CONFIRMED for 0", "CANCELLED for -1350"),
			byCard(1), outside(checker.Outside{Disputes: 1}), undisturbed, may(cancel), onlyPaymentIsLate),
		"payment forgets": variant(mishap(), byCard(1), func(s *situation) { s.Forgets = "payment" }, undisturbed, may(cancel), onlyPaymentIsLate),
	})
}
