package checker

import (
	"fmt"

	"github.com/pavane-saga/pavane/services/booking"
	"github.com/pavane-saga/pavane/services/ledger"
	"github.com/pavane-saga/pavane/services/promo"
)

// These limits hold after every rule. Each counter is counted again from the rows beneath it.

func couponLimits(s *promo.State) error {
	reserved, redeemed, uses := map[string]int64{}, map[string]int64{}, map[promo.CouponUser]int64{}
	for _, row := range s.Redemptions {
		for _, code := range row.Codes {
			uses[promo.CouponUser{Code: code, UserID: row.UserID}]++
			if row.State == promo.Committed {
				redeemed[code]++
			} else {
				reserved[code]++
			}
		}
	}
	for code, c := range s.Coupons {
		if c.Reserved != reserved[code] || c.Redeemed != redeemed[code] || over(c.Reserved+c.Redeemed, c.MaxUses) {
			return fmt.Errorf("coupon %s counts %d reserved and %d redeemed, and its bookings have %d and %d, which is wrong or over the cap",
				code, c.Reserved, c.Redeemed, reserved[code], redeemed[code])
		}
	}
	for pair, row := range s.UserUses {
		if row.Uses != uses[pair] || over(row.Uses, s.Coupons[pair.Code].MaxUsesPerUser) {
			return fmt.Errorf("%v has %d uses, counted as %d, which is wrong or over the cap", pair, uses[pair], row.Uses)
		}
	}
	return nil
}

func over(count int64, limit *int64) bool { return limit != nil && count > *limit }

// walletLimits need not sum the ledger to zero, since one transfer is both sides of an entry.
func walletLimits(s *ledger.State) error {
	balances, held := map[ledger.WalletKey]int64{}, map[ledger.WalletKey]int64{}
	for _, t := range s.Transfers {
		if t.Amount <= 0 {
			return fmt.Errorf("a transfer is of %d", t.Amount)
		}
		balances[ledger.WalletKey{Account: t.From, Currency: t.Currency}] -= t.Amount
		balances[ledger.WalletKey{Account: t.To, Currency: t.Currency}] += t.Amount
	}
	for _, row := range s.Holds {
		if err := holdLimits(row, s.Transfers); err != nil {
			return err
		}
		if row.State == ledger.Held {
			held[ledger.WalletKey{Account: row.Customer, Currency: row.Currency}] += row.Total
		}
	}
	for key, w := range s.Wallets {
		if _, used := balances[key]; !used {
			return fmt.Errorf("wallet %v is opened with no entry", key)
		}
		if w.WalletKey != key || w.Available < 0 || w.Available != balances[key] || w.Held != held[key] {
			return fmt.Errorf("wallet %v is %+v, and its entries and holds come to %d and %d", key, w, balances[key], held[key])
		}
	}
	return nil
}

// holdLimits: each supplier has had what the hold records, and has given back no more than it got.
func holdLimits(row ledger.Hold, transfers []ledger.Transfer) error {
	parts := row.Parts
	if parts == nil {
		parts = []ledger.Part{row.Part}
	}
	for _, part := range parts {
		var got, want int64
		for _, t := range transfers {
			switch {
			case t.BookingID == nil || *t.BookingID != row.BookingID:
			case t.To == part.Supplier:
				got += t.Amount
			case t.From == part.Supplier:
				got -= t.Amount
			}
		}
		if row.State == ledger.Captured || row.State == ledger.Refunded {
			want = part.Total + part.Discount - part.Refund - part.DiscountRefund - part.Loss
		}
		if got != want || part.Refund > part.Total || part.DiscountRefund > part.Discount {
			return fmt.Errorf("a %s hold records %+v, and its transfers leave that supplier %d", row.State, part, got)
		}
	}
	return nil
}

// quoteLimits: a quote belongs to the one booking that was given its price and has not ended unconfirmed.
func quoteLimits(s *booking.State) error {
	for id, b := range s.Bookings {
		if id != b.ID {
			return fmt.Errorf("booking %s is stored as %s", id, b.ID)
		}
		if b.QuoteID == nil {
			continue
		}
		holder := s.Quotes[*b.QuoteID].BookingID
		holds, should := holder != nil && *holder == id, (b.Priced || b.Stage() == booking.Paying) && (b.Status == booking.Pending || b.ConfirmedAt != nil)
		if holds != should {
			return fmt.Errorf("a %s booking holds its quote: %t", b.Status, holds)
		}
	}
	return nil
}
