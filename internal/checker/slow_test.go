//go:build slow

package checker_test

import "testing"

func TestExploreTwoMishaps(t *testing.T) {
	explore(t, variants{
		"half refunded":    variant(cardEnds("CANCELLED for 900"), byCard(2), refunding(50)),
		"mostly refunded":  variant(cardEnds(feeIsKept), byCard(2)),
		"refunded in full": variant(cardEnds(), byCard(2), refunding(100)),
	})
}
