package e2e

import (
	"testing"

	. "github.com/pavane-saga/pavane/e2e/harness"
	"github.com/pavane-saga/pavane/services/booking"
	"github.com/pavane-saga/pavane/services/inventory"
	"github.com/pavane-saga/pavane/services/promo"
	"github.com/pavane-saga/pavane/services/tracker"
)

func TestABookingIsConfirmedAndThenCancelledForAFee(t *testing.T) {
	t.Parallel()
	shop := Shared(t).Shop(t)
	slot := shop.Slot(3, booking.Tier{HoursBefore: 72, RefundPercent: 100}, booking.Tier{HoursBefore: 24, RefundPercent: 50})
	user, coupon := shop.User(5000), shop.Coupon(promo.Coupon{PercentOff: new(10)})

	b := Must(shop.Book(booking.BookRequest{UserID: user, SlotID: slot, Quantity: 2, CouponCodes: []string{coupon}}))(t)
	shop.Await(b.ID, tracker.Completed)
	if sold, left := Read[inventory.Slot](shop, "/slots/"+slot).Sold, shop.Wallet(user).Available; sold != 2 || left != 3200 {
		t.Errorf("confirmed: %d sold and %d left in the wallet, want 2 and 3200", sold, left)
	}

	if refund := Must(shop.Cancel(b.ID))(t).Refund; refund != 900 {
		t.Errorf("refund = %d, want 900", refund)
	}
	shop.Await(b.ID, tracker.Cancelled)
	if free, left := Read[inventory.Slot](shop, "/slots/"+slot).Available, shop.Wallet(user).Available; free != 3 || left != 4100 {
		t.Errorf("cancelled: %d available and %d left in the wallet, want 3 and 4100", free, left)
	}
	if redeemed := Read[promo.Coupon](shop, "/coupons/"+coupon).Redeemed; redeemed != 1 {
		t.Errorf("redeemed = %d, want 1: a partial refund keeps the coupon used", redeemed)
	}
}
