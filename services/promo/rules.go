package promo

import (
	"time"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/saga"
)

func reserve(s *State, e *events.FraudCheckPassed, now time.Time) []events.Event {
	if _, seen := s.Redemptions[e.BookingID]; seen {
		return nil
	}
	codes := normalize(e.CouponCodes)
	discount, refusal := s.discount(&e.Request, codes, now)
	if refusal != nil {
		s.Redemptions[e.BookingID] = Redemption{BookingID: e.BookingID, State: Refused}
		return saga.Emit(&events.PromoReserveFailed{Facts: e.Facts, Cause: *refusal})
	}
	row := Redemption{e.BookingID, Reserved, e.UserID, codes}
	s.Redemptions[e.BookingID] = row
	s.count(row, +1, 0)

	facts := e.Facts
	facts.BatchID, facts.TotalDiscount, facts.DiscountedSubtotal = new(e.BookingID), discount, e.Subtotal-discount
	return saga.Emit(&events.PromoReserved{Facts: facts})
}

func commit(s *State, e *events.FundsHeld, _ time.Time) []events.Event {
	row := s.Redemptions[e.BookingID]
	if row.State != Reserved {
		return nil
	}
	row.State = Committed
	s.Redemptions[e.BookingID] = row
	s.count(row, -1, +1)
	return saga.Emit(&events.PromoCommitted{Facts: e.Facts})
}

func rollBackUnlessKept(s *State, e *events.SlotReleased, now time.Time) []events.Event {
	if e.KeepCoupons {
		return nil
	}
	return rollBack(s, e, now)
}

func rollBack[E events.Undo](s *State, e E, _ time.Time) []events.Event {
	id := e.Head().BookingID
	row := s.Redemptions[id]
	switch row.State {
	case RolledBack:
		return nil
	case Reserved:
		s.count(row, -1, 0)
	case Committed:
		s.count(row, 0, -1)
	}
	s.Redemptions[id] = Redemption{BookingID: id, State: RolledBack}
	return saga.Emit(&events.PromoRolledBack{Facts: *e.Known(), Cause: e.Why()})
}

// count adds to the counters of each of the row's coupons.
func (s *State) count(row Redemption, reserved, redeemed int64) {
	for _, code := range row.Codes {
		coupon := s.Coupons[code]
		coupon.Reserved += reserved
		coupon.Redeemed += redeemed
		s.Coupons[code] = coupon
		if change := reserved + redeemed; change != 0 {
			pair := CouponUser{code, row.UserID}
			s.UserUses[pair] = UserUses{pair, s.UserUses[pair].Uses + change}
		}
	}
}
