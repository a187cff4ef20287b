package inventory

import (
	"cmp"
	"time"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/saga"
)

func reserve(s *State, e *events.PromoReserved, now time.Time) []events.Event {
	if _, seen := s.Reservations[e.BookingID]; seen {
		return nil
	}
	row := Reservation{e.BookingID, Held, SlotUser{e.SlotID, e.UserID}, int64(e.Quantity)}
	if refusal := s.admit(row, now); refusal != nil {
		s.Reservations[e.BookingID] = Reservation{BookingID: e.BookingID, State: Refused}
		return saga.Emit(&events.SlotReserveFailed{Facts: e.Facts, Cause: *refusal})
	}
	s.Reservations[e.BookingID] = row
	s.count(row, +1, 0)

	facts, slot := e.Facts, s.Slots[e.SlotID]
	facts.ReservationID, facts.SupplierID, facts.StartsAt = new(e.BookingID), slot.SupplierID, new(slot.StartsAt)
	return saga.Emit(&events.SlotReserved{Facts: facts})
}

func (s *State) admit(row Reservation, now time.Time) *events.Cause {
	slot, found := s.Slots[row.SlotID]
	available := slot.Capacity - slot.Held - slot.Sold
	switch {
	case !found:
		return events.Refuse(events.SlotNotFound, "there is no such slot")
	case slot.SaleOpensAt != nil && now.Before(*slot.SaleOpensAt):
		return events.Refuse(events.SlotNotOnSale, "sales have not opened yet")
	case !now.Before(*cmp.Or(slot.SaleClosesAt, &slot.StartsAt)):
		return events.Refuse(events.SlotNotOnSale, "sales have closed")
	case slot.MaxPerUser != nil && s.Taken[row.SlotUser]+row.Places > *slot.MaxPerUser:
		return events.Refuse(events.UserLimitReached, "the limit is %d for each user", *slot.MaxPerUser)
	case row.Places > available:
		return events.Refuse(events.SoldOut, "%d wanted and %d available", row.Places, available)
	}
	return nil
}

func sell(s *State, e *events.BookingConfirmed, _ time.Time) []events.Event {
	row := s.Reservations[e.BookingID]
	if row.State != Held {
		return nil
	}
	row.State = Sold
	s.Reservations[e.BookingID] = row
	s.count(row, -1, +1)
	return saga.Emit(&events.SlotConfirmed{Facts: e.Facts})
}

func release[E events.Undo](s *State, e E, _ time.Time) []events.Event {
	id := e.Head().BookingID
	row := s.Reservations[id]
	switch row.State {
	case Released:
		return nil
	case Held:
		s.count(row, -1, 0)
	case Sold:
		s.count(row, 0, -1)
	}
	s.Reservations[id] = Reservation{id, Released, row.SlotUser, 0}
	refund, refunded := events.Event(e).(*events.FundsRefunded)
	return saga.Emit(&events.SlotReleased{Facts: *e.Known(), Cause: e.Why(), KeepCoupons: refunded && refund.KeepCoupons})
}

// count adds the row's places, times each sign, to its slot's counters.
func (s *State) count(row Reservation, held, sold int64) {
	slot := s.Slots[row.SlotID]
	slot.Held += held * row.Places
	slot.Sold += sold * row.Places
	s.Slots[row.SlotID] = slot
	s.Taken[row.SlotUser] += (held + sold) * row.Places
}
