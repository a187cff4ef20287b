package checker

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/google/uuid"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/services/booking"
)

func (s *standing) check(resting bool) error {
	err := cmp.Or(s.checkOutcome(), s.checkChangesAnnounced(), s.checkPause(), s.checkUndoOrder(), s.checkConfirmedHasAll(), s.checkFreed(), s.checkCard())
	if resting && !s.awaitsCustomer() {
		err = cmp.Or(err, s.checkSettled(), s.checkShown())
	}
	if resting {
		err = cmp.Or(err, s.checkFollowsSlots())
	}
	return cmp.Or(err, s.checkTracker(resting))
}

// checkOutcome holds the row to what booking has announced.
func (s *standing) checkOutcome() error {
	has := s.history.has
	confirmed, failed, cancelled := has("BookingConfirmed"), has("BookingFailed"), has("BookingCancelled")
	if confirmed != (s.ConfirmedAt != nil) || failed != (s.Status == booking.Failed) || cancelled != (s.Status == booking.Cancelled) {
		return fmt.Errorf("it is %s, and was announced as confirmed: %t, failed: %t, cancelled: %t", s.Status, confirmed, failed, cancelled)
	}
	if created := latest[*events.BookingCreated](s.history); created != nil && has("BookingRejected") && !s.hasFailed(created.PaymentNumber) {
		return errors.New("it is rejected with a payment open")
	}
	if e := latest[*events.BookingCancelled](s.history); e != nil && (e.Refund > *e.Charged || !e.WasConfirmed && *e.Charged > 0) {
		return fmt.Errorf("its cancellation says that %d was charged and %d is refunded", *e.Charged, e.Refund)
	}
	return nil
}

// hasFailed reports whether its payer has closed the payment of a hold that has this number.
func (s *standing) hasFailed(number int) bool {
	return number > 0 && slices.ContainsFunc(s.history.events, func(m *message) bool {
		name := nameOf(m.Message)
		return (name == "PaymentFailed" || name == "FundsHoldFailed") && m.Message.(events.Carrier).Known().PaymentNumber == number
	})
}

// checkChangesAnnounced: the highest revision has the row's totals, and the ledger answers each with its own.
func (s *standing) checkChangesAnnounced() error {
	var highest events.Facts
	refunds := map[int]int64{}
	for _, m := range s.history.events {
		switch e := m.Message.(type) {
		case events.Change:
			facts := e.Revised()
			if refunds[facts.Revision] = events.Refunded(facts.Order()); facts.Revision > highest.Revision {
				highest = facts
			}
		case *events.FundsRefunded:
			if e.Refund != refunds[e.Revision] {
				return fmt.Errorf("revision %d grants a refund of %d, and the ledger announces %d", e.Revision, refunds[e.Revision], e.Refund)
			}
		}
	}
	sameTotals := func(a, b events.Item) bool {
		return a.Cancelled == b.Cancelled && a.Refund == b.Refund && a.DiscountRefund == b.DiscountRefund
	}
	if highest.Revision != s.Revision || s.Revision > 0 && !slices.EqualFunc(highest.Order(), s.order, sameTotals) {
		return fmt.Errorf("it is at revision %d, and the last that was announced is %d or has other totals", s.Revision, highest.Revision)
	}
	if moved := latest[*events.BookingRescheduled](s.history); (moved != nil) != (s.Moves > 0) || moved != nil && !moved.StartsAt.Equal(*s.StartsAt) {
		return errors.New("its start is not the one that was announced")
	}
	return nil
}

// checkPause: a paused booking has its places and has said what it awaits, and nothing is paid until nothing is awaited.
func (s *standing) checkPause() error {
	held, created := latest[*events.BookingHeld](s.history), latest[*events.BookingCreated](s.history)
	if s.isAt(booking.Paused) {
		switch {
		case held == nil || !slices.Equal(held.Awaiting, s.Awaiting) || !held.ExpiresAt.Equal(s.ExpiresAt):
			return fmt.Errorf("it awaits %v until %v, and has not said so", s.Awaiting, s.ExpiresAt)
		case !maps.Equal(s.PlacesHeld, s.placesDue()) || s.Paid != 0:
			return fmt.Errorf("it is paused with %+v", s.holdings)
		case created != nil && !s.hasFailed(created.PaymentNumber):
			return errors.New("it is paused with a payment open")
		}
	}
	if created == nil {
		return nil
	}
	if (created.HoldSeconds > 0) != (created.PaymentNumber > 0) || created.PaymentNumber > 1 && !s.hasFailed(created.PaymentNumber-1) {
		return fmt.Errorf("payment %d opens out of turn", created.PaymentNumber)
	}
	for _, item := range s.order {
		for _, gate := range s.shop.Booking.Offers[item.OfferID].Gates {
			if !slices.ContainsFunc(s.Gates, func(a booking.GateAnswer) bool { return a.Gate == gate && a.Passed }) {
				return fmt.Errorf("it is to be paid though gate %s has not let it through", gate)
			}
		}
	}
	return nil
}

// checkUndoOrder: funds, then places, then coupons, then FAILED; and what is given back is never taken again.
func (s *standing) checkUndoOrder() error {
	has := s.history.has
	expired := has("BookingExpired")
	couponsBack := has("PromoRolledBack") || has("BookingFailed") && !expired
	placesBack := has("SlotReleased") || couponsBack
	fundsBack := has("FundsReleased") || has("FundsRefunded") || placesBack && !expired
	var fee int64
	if e := latest[*events.BookingCancelled](s.history); e != nil && e.WasConfirmed {
		fee = s.Total() - events.Refunded(e.Order())
	}
	switch {
	case couponsBack && s.CouponsReserved+s.CouponsRedeemed > 0:
		return errors.New("it has coupon uses that should be back by now")
	case placesBack && len(s.places) > 0:
		return errors.New("it has places that should be back by now")
	case fundsBack && (s.OnHold != 0 || s.Paid > fee):
		return errors.New("it has funds that should be back by now")
	case s.shop.Inventory.Reservations[s.ID].Revision > s.shop.Ledger.Holds[s.ID].Revision:
		return errors.New("its places have reached a revision before its funds")
	}
	return nil
}

// checkConfirmedHasAll: from the moment that the customer is told, nothing is missing.
func (s *standing) checkConfirmedHasAll() error {
	if s.Status == booking.Confirmed &&
		(!s.places.covers(s.placesDue()) || len(s.placesDue()) == 0 || s.CouponsRedeemed != len(s.CouponCodes) || s.Paid < s.fee() || s.Paid > s.Total()) {
		return fmt.Errorf("it is CONFIRMED with only %+v", s.holdings)
	}
	return nil
}

// checkFreed: when a cancellation is answered, its places and coupons can be booked again.
func (s *standing) checkFreed() error {
	switch {
	case s.Freeing:
	case s.Status == booking.Confirmed && !s.placesDue().covers(s.places), s.Status == booking.Cancelled && len(s.places) > 0:
		return errors.New("it says that its places are free too early")
	case s.Status == booking.Cancelled && !s.keepsCoupons() && s.CouponsReserved+s.CouponsRedeemed > 0:
		return errors.New("it says that its coupons are free too early")
	}
	return nil
}

// keepsCoupons goes by the totals when the last item went.
func (s *standing) keepsCoupons() bool {
	e := latest[*events.BookingCancelled](s.history)
	if e == nil || !e.WasConfirmed {
		return s.Status == booking.Confirmed
	}
	return slices.ContainsFunc(e.Order(), func(item events.Item) bool { return item.Refund+item.DiscountRefund < item.Subtotal })
}

func (s *standing) checkCard() error {
	switch {
	case s.PaymentMethod != nil && s.Paid > 0 && !s.card.WasHeld:
		return errors.New("the ledger has taken money from a card that was never authorized")
	case s.card.Charged > 0 && s.ConfirmedAt == nil && !s.card.ByHand:
		return errors.New("its card is charged though it was never confirmed")
	case s.card.Touched && (s.PaymentMethod == nil && s.Hold == nil || s.Total() == 0):
		return errors.New("the gateway was called with nothing to charge")
	case s.card.Open && s.PaymentMethod == nil:
		return errors.New("its wallet is to pay while its card still can")
	}
	return nil
}

// checkSettled is the promise "all or nothing".
func (s *standing) checkSettled() error {
	var want holdings
	if s.ConfirmedAt != nil {
		want.Paid = s.fee()
		for _, item := range s.order {
			want.Promoted += item.Discount - item.DiscountRefund
			want.Supplied.add(s.supplierOf(item), item.Subtotal-item.Refund-item.DiscountRefund)
		}
	}
	if s.keepsCoupons() {
		want.CouponsRedeemed = len(s.CouponCodes)
	}
	if s.Status == booking.Confirmed {
		want.PlacesSold = s.placesDue()
	}
	if s.InReview || s.card.Waiting { // the card is the operator's matter, or the bank's
		want.CardPaid, want.CardOpen = s.CardPaid, s.CardOpen
	} else if s.PaymentMethod != nil {
		want.CardPaid = s.fee() - s.lost
	}
	switch {
	case s.Status == booking.Pending:
		return errors.New("it is PENDING, and only its deadline would end it")
	case Describe(s.holdings) != Describe(want):
		return fmt.Errorf("it is %s with %+v, and should have %+v", s.Status, s.holdings, want)
	}
	return nil
}

// supplierOf goes by the catalogue, and not by what the item says.
func (s *standing) supplierOf(item events.Item) string {
	if len(item.SlotIDs) == 0 {
		return s.shop.Booking.Offers[item.OfferID].SupplierID
	}
	return s.shop.Inventory.Slots[item.SlotIDs[0]].SupplierID
}

// checkShown: at rest, the booking says what was really charged and refunded.
func (s *standing) checkShown() error {
	switch {
	case s.Freeing:
		return errors.New("it never learns that its places are free")
	case s.ConfirmedAt == nil && s.Charged()+s.Refunded() != 0:
		return errors.New("it shows a charge, though it was never confirmed")
	case s.ConfirmedAt == nil:
	case s.PaymentMethod == nil && s.Charged()-s.Refunded() != s.Paid:
		return fmt.Errorf("it shows %d charged and %d refunded, and its wallet has paid %d", s.Charged(), s.Refunded(), s.Paid)
	case s.PaymentMethod != nil && (s.Charged() > s.card.Charged || !s.InReview && (s.Charged() != s.card.Charged || s.Refunded() != s.card.Refunded)):
		return fmt.Errorf("it shows %d charged and %d refunded, and the gateway has %+v", s.Charged(), s.Refunded(), s.card)
	}
	return nil
}

// checkFollowsSlots: at rest, a booking has nothing on a slot that is called off, and starts when its slots do.
func (s *standing) checkFollowsSlots() error {
	if s.Status != booking.Confirmed && (s.Status != booking.Pending || s.StartsAt == nil) {
		return nil
	}
	for _, item := range s.order {
		for i, id := range item.SlotIDs {
			if slot := s.shop.Inventory.Slots[id]; item.Left() > 0 && (slot.CalledOff || i == 0 && !slot.StartsAt.Equal(*item.StartsAt)) {
				return fmt.Errorf("item %s has not followed slot %s", item.OfferID, id)
			}
		}
		if len(item.SlotIDs) == 0 && !item.StartsAt.Equal(*s.StartsAt) {
			return fmt.Errorf("item %s takes no place, and does not start with the booking", item.OfferID)
		}
	}
	return nil
}

// checkProgress: an event names only steps that have been taken, and a confirmation names them all.
func checkProgress(before *history, e events.Carrier) error {
	facts := e.Known()
	for step, id := range map[string]*uuid.UUID{"PromoReserved": facts.BatchID, "SlotReserved": facts.ReservationID, "FundsHeld": facts.HoldID} {
		if id != nil && !before.has(step) && nameOf(e) != step || id == nil && nameOf(e) == "BookingConfirmed" {
			return fmt.Errorf("%s is wrong about whether %s came before it", nameOf(e), step)
		}
	}
	return nil
}
