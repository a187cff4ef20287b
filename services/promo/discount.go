package promo

import (
	"slices"
	"time"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/internal/base/money"
)

// discount gives each item its part of what the codes take off together, or returns why one of them may not be used.
func (s *State) discount(r *events.Request, items []events.Item, codes []string, now time.Time) *events.Cause {
	var percentages, amounts []Coupon
	for _, code := range codes {
		if refusal := s.admit(r, items, code, len(codes) > 1, now); refusal != nil {
			return refusal
		}
		if c := s.Coupons[code]; c.PercentOff != nil {
			percentages = append(percentages, c)
		} else {
			amounts = append(amounts, c)
		}
	}
	// Coupons that follow each other on the same items are split as one, so that rounding does not add up.
	for rest := append(percentages, amounts...); len(rest) > 0; {
		weights, whole := rest[0].covered(items)
		left := whole
		for ; len(rest) > 0; rest = rest[1:] {
			if next, _ := rest[0].covered(items); !slices.Equal(next, weights) {
				break
			}
			left -= rest[0].off(left)
		}
		for i, part := range money.Split(whole-left, weights) {
			items[i].Discount += part
		}
	}
	return nil
}

func (c *Coupon) off(price int64) int64 {
	if c.PercentOff != nil {
		return money.Percent(price, *c.PercentOff)
	}
	return min(price, *c.AmountOff)
}

func (c *Coupon) appliesTo(item events.Item) bool {
	return len(c.SlotIDs) == 0 || slices.ContainsFunc(item.SlotIDs, func(id string) bool { return slices.Contains(c.SlotIDs, id) })
}

// covered returns what is still to pay for each item that the coupon applies to, 0 for the others, and the sum.
func (c *Coupon) covered(items []events.Item) (totals []int64, sum int64) {
	totals = make([]int64, len(items))
	for i, item := range items {
		if c.appliesTo(item) {
			totals[i], sum = item.Total(), sum+item.Total()
		}
	}
	return totals, sum
}

func (s *State) admit(r *events.Request, items []events.Item, code string, stacked bool, now time.Time) *events.Cause {
	c, found := s.Coupons[code]
	_, subtotal := c.covered(items)
	switch {
	case !found:
		return events.Refuse(events.CouponNotFound, "there is no coupon %s", code)
	case c.ValidFrom != nil && now.Before(*c.ValidFrom):
		return events.Refuse(events.CouponNotApplicable, "coupon %s is not valid yet", code)
	case c.ValidUntil != nil && !now.Before(*c.ValidUntil):
		return events.Refuse(events.CouponNotApplicable, "coupon %s is no longer valid", code)
	case c.Currency != "" && c.Currency != r.Currency:
		return events.Refuse(events.CouponNotApplicable, "coupon %s is only for %s", code, c.Currency)
	case !slices.ContainsFunc(items, c.appliesTo):
		return events.Refuse(events.CouponNotApplicable, "coupon %s is not for this slot", code)
	case subtotal < c.MinSubtotal:
		return events.Refuse(events.CouponNotApplicable, "coupon %s needs a subtotal of at least %s", code, money.Format(c.MinSubtotal, r.Currency))
	case r.Waitlist && c.MaxUses != nil:
		return events.Refuse(events.CouponNotApplicable, "coupon %s has limited uses, so it cannot be kept on a waiting list", code)
	case stacked && !c.Stackable:
		return events.Refuse(events.CouponNotApplicable, "coupon %s cannot be combined with others", code)
	case c.MaxUses != nil && c.Reserved+c.Redeemed >= *c.MaxUses:
		return events.Refuse(events.CouponExhausted, "coupon %s is used up", code)
	case c.MaxUsesPerUser != nil && s.UserUses[CouponUser{code, r.UserID}].Uses >= *c.MaxUsesPerUser:
		return events.Refuse(events.CouponExhausted, "the user has used coupon %s as often as it allows", code)
	}
	return nil
}
