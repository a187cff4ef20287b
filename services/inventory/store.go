package inventory

import (
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/saga"
)

// State is the working set.
type State struct {
	Reservations map[uuid.UUID]Reservation
	Slots        map[string]Slot
	// Taken is the places that a user holds or has bought. It is loaded only where a limit needs it.
	Taken map[SlotUser]int64
}

// SlotUser is the key of Taken.
type SlotUser struct{ SlotID, UserID string }

// Reservation is the places of one booking.
type Reservation struct {
	BookingID uuid.UUID
	State     ReservationState
	SlotUser
	Places int64 // 0 unless held or sold
}

// ReservationState is how far a reservation has come.
type ReservationState string

// The states of a Reservation.
const (
	Held     ReservationState = "HELD"
	Refused  ReservationState = "REFUSED"
	Sold     ReservationState = "SOLD"
	Released ReservationState = "RELEASED"
)

// Slot is a limited thing on sale.
type Slot struct {
	ID           string     `json:"id" readOnly:"true"`
	Capacity     int64      `json:"capacity" minimum:"0"`
	SupplierID   string     `json:"supplierId" minLength:"1" maxLength:"200"`
	StartsAt     time.Time  `json:"startsAt"`
	SaleOpensAt  *time.Time `json:"saleOpensAt,omitempty"`
	SaleClosesAt *time.Time `json:"saleClosesAt,omitempty" doc:"Without it, sales close at the start."`
	MaxPerUser   *int64     `json:"maxPerUser,omitempty" minimum:"1" doc:"Counts places held and sold."`
	Available    int64      `json:"available" readOnly:"true" db:",auto"`
	Held         int64      `json:"held" readOnly:"true"`
	Sold         int64      `json:"sold" readOnly:"true"`
}

var (
	reservations = saga.NewTable[uuid.UUID, Reservation]("reservations")
	slots        = saga.NewTable[string, Slot]("slots")
)

func load(tx *saga.Tx, batch []saga.Message) *State {
	s := &State{Reservations: reservations.Lock(tx, saga.BookingIDs(batch)), Taken: map[SlotUser]int64{}}
	tx.Fetch()
	var slotIDs []string
	var wanted []SlotUser
	for _, m := range batch {
		if e, ok := m.(*events.PromoReserved); ok {
			slotIDs, wanted = append(slotIDs, e.SlotID), append(wanted, SlotUser{e.SlotID, e.UserID})
		} else if row := s.Reservations[m.Head().BookingID]; row.Places > 0 {
			slotIDs = append(slotIDs, row.SlotID)
		}
	}
	s.Slots = slots.Lock(tx, slotIDs)
	tx.Fetch()
	s.countTaken(tx, wanted)
	return s
}

// countTaken must follow the slots' locks, or it could miss what another replica is just committing.
func (s *State) countTaken(tx *saga.Tx, wanted []SlotUser) {
	var slotIDs, userIDs []string
	for _, pair := range wanted {
		if s.Slots[pair.SlotID].MaxPerUser != nil {
			slotIDs, userIDs = append(slotIDs, pair.SlotID), append(userIDs, pair.UserID)
		}
	}
	if slotIDs == nil {
		return
	}
	tx.Queue(`SELECT wanted.*, (SELECT coalesce(sum(places), 0) FROM reservations r
			WHERE r.slot_id = wanted.slot_id AND r.user_id = wanted.user_id AND r.places > 0)
		FROM (SELECT DISTINCT * FROM unnest($1::text[], $2::text[]) pairs(slot_id, user_id)) wanted`, slotIDs, userIDs).
		Query(func(rows pgx.Rows) error {
			var pair SlotUser
			var places int64
			_, err := pgx.ForEachRow(rows, []any{&pair.SlotID, &pair.UserID, &places}, func() error { s.Taken[pair] = places; return nil })
			return err
		})
}
