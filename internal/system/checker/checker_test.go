package checker_test

import (
	"testing"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/internal/system/checker"
	"github.com/pavane-saga/pavane/saga"
	"github.com/pavane-saga/pavane/services/fraud"
)

const (
	confirmed     = "CONFIRMED for 1800"
	feeIsKept     = "CANCELLED for 450"
	calledOff     = "CANCELLED for 0"
	soldOutForNow = "SOLD_OUT for now"
	notStarted    = "REFUSED" // the call was refused, so there is no booking
)

// ends adds the two endings that are open to every booking.
func ends(endings ...string) []string { return append(endings, events.Expired, calledOff) }

type variants map[string]checker.Variant

func explore(t *testing.T, all variants) { checker.ExploreEach(t, all, checker.Explore) }

func TestExploreOneBooking(t *testing.T) {
	explore(t, variants{
		"by a call":              variant(ends(confirmed, feeIsKept)),
		"published":              variant(ends(confirmed, feeIsKept), published),
		"quoted":                 variant(ends(confirmed, feeIsKept), quoted),
		"quoted and published":   variant(ends(confirmed, feeIsKept), quoted, published),
		"refunded in full":       variant(ends(confirmed), refunding(100)),
		"not refunded":           variant(ends(confirmed, "CANCELLED for 1800"), refunding(0)),
		"granted more":           variant(ends(confirmed, feeIsKept), func(s *situation) { s.granted = 100 }),
		"free":                   variant(ends("CONFIRMED for 0"), free),
		"with the exact balance": variant(ends(confirmed, feeIsKept), func(s *situation) { s.deposit = 1800 }),
		"without a coupon": variant(ends("CONFIRMED for 2000", "CANCELLED for 500"),
			func(s *situation) { s.request.CouponCodes = nil }),
		"at a price that has since changed": variant(ends(confirmed, feeIsKept), quoted,
			func(s *situation) { s.offer.UnitPrice = 1200 }),
		"scored outside": variant(ends(confirmed, feeIsKept, events.FraudBlocked, events.FraudUnavailable),
			func(s *situation) { s.Shop.Fraud.Settings.Scorer, s.Shop.Fraud.Settings.ScorerBlocksAt = "scorer", 80 }),
		"one id for two requests": variant(ends(confirmed, feeIsKept, "CONFIRMED for 1000", "CANCELLED for 250", events.RequestConflict), published,
			func(s *situation) {
				s.rival = &events.Request{UserID: "ann", SlotID: "gala", Quantity: 1, Subtotal: 1000, Currency: "EUR"}
			}),
	})
}

func TestExploreEveryRefusal(t *testing.T) {
	past := checker.Start.AddDate(0, 0, -1)
	refusals := []struct {
		reason string
		atOnce bool // a call is refused before there is a booking
		change change
	}{
		{events.InvalidRequest, true, func(s *situation) { s.request.CouponCodes = []string{" "} }},
		{events.FraudBlocked, false, func(s *situation) { s.Shop.Fraud.Blocked["ann"] = fraud.BlockedUser{UserID: "ann"} }},
		{events.CouponNotFound, false, func(s *situation) { s.request.CouponCodes = []string{"ten", "other"}; s.coupon.Stackable = true }},
		{events.CouponNotApplicable, false, func(s *situation) { s.coupon.ValidUntil = &past }},
		{events.CouponExhausted, false, func(s *situation) { s.coupon.MaxUses = new(int64(0)) }},
		{events.SlotNotFound, false, func(s *situation) { s.slot.ID = "other" }},
		{events.SlotNotOnSale, false, func(s *situation) { s.slot.SaleClosesAt = &past }},
		{events.UserLimitReached, false, func(s *situation) { s.slot.MaxPerUser = new(int64(1)) }},
		{events.SoldOut, false, func(s *situation) { s.slot.Capacity = 1 }},
		{events.OfferNotFound, true, func(s *situation) { s.offer.ID = "other" }},
		{events.QuoteNotFound, true, func(s *situation) { s.quote.UserID = "bob" }},
		{events.QuoteExpired, true, func(s *situation) { s.quote.ExpiresAt = past }},
		{events.QuoteAlreadyUsed, true, func(s *situation) { s.quote.BookingID = &bookingIDs[1] }},
		{events.PriceMismatch, true, func(s *situation) { s.quote.Quantity = 3 }},
		{events.PolicyNotFound, true, func(s *situation) { s.policy.ID = "other" }},
		{events.PolicyNotActive, true, func(s *situation) { s.policy.Active = false }},
		{events.InsufficientFunds, false, func(s *situation) { s.deposit = 1799 }},
	}
	all := variants{
		"a subtotal that is not the offer's": variant(ends(events.PriceMismatch), published, func(s *situation) { s.request.Subtotal = 1999 }),
		"a currency that is not the offer's": variant(ends(events.PriceMismatch), published, func(s *situation) { s.request.Currency = "USD" }),
	}
	for _, r := range refusals {
		all[r.reason+" published"] = variant(ends(r.reason), quoted, published, r.change)
		all[r.reason] = variant(ends(r.reason), quoted, r.change)
		if r.atOnce {
			all[r.reason] = variant([]string{notStarted}, quoted, r.change)
		}
	}
	explore(t, all)
}

// cardEnds adds the endings that a mishap at the gateway leads to.
func cardEnds(endings ...string) []string {
	return ends(append(endings, confirmed, events.PaymentDeclined, "3-D Secure", "MANUAL_REVIEW")...)
}

func TestExploreOneCardBooking(t *testing.T) {
	explore(t, variants{
		"published": variant(ends(confirmed, feeIsKept), byCard(0), published),
		"free":      variant(ends("CONFIRMED for 0"), byCard(1), free),
		"rejected":  variant(ends(events.PolicyNotActive), byCard(1), published, func(s *situation) { s.policy.Active = false }),
		"a failure for a booking that nobody knows": variant(ends(confirmed, feeIsKept, notStarted), func(s *situation) {
			s.Interruptions = []saga.Message{&events.CaptureFailed{Facts: events.Facts{Header: events.Header{BookingID: bookingIDs[1]}}, Attempt: 1}}
		}),
		"one id for a card and a wallet": variant(ends(confirmed, feeIsKept, events.RequestConflict), published,
			func(s *situation) { s.rival = new(s.request) }, byCard(0)),
	})
}

// The refund decides what payment may do: void, refund, or neither, and whether the charge has room for the refund twice.
func everyRefund(changes ...change) variants {
	return variants{
		"half refunded":    variant(cardEnds("CANCELLED for 900"), append(changes, refunding(50))...),
		"mostly refunded":  variant(cardEnds(feeIsKept), append(changes, refunding(75))...),
		"refunded in full": variant(cardEnds(), append(changes, refunding(100))...),
		"not refunded":     variant(cardEnds("CANCELLED for 1800"), append(changes, refunding(0))...),
	}
}

func TestExploreOneMishapAlone(t *testing.T) { explore(t, everyRefund(byCard(1), onlyCardsAreLate)) }

// oneLoses is two bookings that want what only one can have.
func oneLoses(reason string, changes ...change) checker.Variant {
	return variant(ends(confirmed, feeIsKept, reason), append(changes, twice)...)
}

func TestExploreTheLastPlaces(t *testing.T) {
	lastPlaces := func(s *situation) { s.slot.Capacity = 3 }
	explore(t, variants{"two bookings": variant(ends(confirmed, feeIsKept, events.SoldOut, soldOutForNow), lastPlaces, twice)})
}
