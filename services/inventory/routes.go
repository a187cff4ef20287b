package inventory

import (
	"context"
	"strings"
	"unicode"

	"github.com/jackc/pgx/v5"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/httpapi"
	"github.com/pavane-saga/pavane/internal/base/zones"
	"github.com/pavane-saga/pavane/saga"
)

type routes struct{ *saga.Runtime }

func (r routes) register() {
	httpapi.HandleFull(r.API, httpapi.Operator, "PUT /slots/{id}", "Set a slot", r.put, httpapi.LargeBody)
	httpapi.HandleFull(r.API, httpapi.Customer, "GET /slots/{id}", "Read a slot", r.get)
	httpapi.HandleFull(r.API, httpapi.Operator, "DELETE /slots/{id}", "Delete a slot that nothing needs", r.delete)
	httpapi.Handle(r.API, httpapi.Operator, "POST /slots/{id}/call-off", "Call a slot off for good", r.callOff, httpapi.Accepted)
	httpapi.Handle(r.API, httpapi.Customer, "GET /slots/{id}/seats", "List a slot's seats, best first", r.seats)
	httpapi.Handle(r.API, httpapi.Customer, "GET /slots", "Search the slots", r.search)
}

// Check returns what is wrong with a slot that its schema lets through.
func (s *Slot) Check() *httpapi.Problem {
	metadataBytes := 0
	for key, value := range s.Metadata {
		metadataBytes += len(key) + len(value)
	}
	switch {
	case s.SaleOpensAt != nil && s.SaleClosesAt != nil && s.SaleClosesAt.Before(*s.SaleOpensAt):
		return httpapi.Invalid("body.saleClosesAt", "must not be before saleOpensAt")
	case s.SaleOpensAt != nil && s.SaleClosesAt == nil && s.StartsAt.Before(*s.SaleOpensAt):
		return httpapi.Invalid("body.saleOpensAt", "must not be after startsAt, when sales close")
	case s.EndsAt != nil && s.EndsAt.Before(s.StartsAt):
		return httpapi.Invalid("body.endsAt", "must not be before startsAt")
	case s.TimeZone != "" && !isZone(s.TimeZone):
		return httpapi.Invalid("body.timeZone", "must be an IANA time zone, such as Europe/Paris")
	case metadataBytes > events.MaxMetadataBytes:
		return httpapi.Invalid("body.metadata", "must be at most %d bytes", events.MaxMetadataBytes)
	case len(s.Seats) > 0 && s.Capacity != 0 && s.Capacity != int64(len(s.Seats)):
		return httpapi.Invalid("body.capacity", "must be %d, the number of seats, or be left out", len(s.Seats))
	}
	return checkSeatNames(s.Seats)
}

// isZone leaves out the other names that LoadLocation takes, which mean something else on each machine.
func isZone(name string) bool {
	if name == "Local" || !unicode.IsUpper(rune(name[0])) {
		return false
	}
	_, err := zones.Load(name)
	return err == nil
}

func checkSeatNames(names []string) *httpapi.Problem {
	seen := make(map[string]bool, len(names))
	for i, name := range names {
		switch {
		case name == "" || len(name) > events.MaxSeatBytes:
			return httpapi.Invalid("body.seats", "seat %d must have a name of 1 to %d bytes", i+1, events.MaxSeatBytes)
		case name != strings.TrimSpace(name) || strings.ContainsFunc(name, unicode.IsControl):
			return httpapi.Invalid("body.seats", "%q must not start or end with a space, nor have a control character", name)
		case seen[name]:
			return httpapi.Invalid("body.seats", "%q is given twice", name)
		}
		seen[name] = true
	}
	return nil
}

// slotBody tells a capacity that is left out from one of 0.
type slotBody struct {
	Capacity *int64 `json:"capacity,omitempty" minimum:"0" doc:"Required unless seats are given, whose number it is."`
	Slot
}

func (r routes) put(ctx context.Context, in *struct {
	httpapi.ByID
	httpapi.Precondition
	Body slotBody
}) (*httpapi.Tagged[Slot], error) {
	slot := in.Body.Slot
	if in.Body.Capacity != nil {
		slot.Capacity = *in.Body.Capacity
	} else if len(slot.Seats) == 0 {
		return nil, httpapi.Invalid("body.capacity", "is required unless seats are given")
	}
	if problem := slot.Check(); problem != nil {
		return nil, problem
	}
	slot, err := r.edit(ctx, &PutSlot{Edit{SlotID: in.ID}, in.Precondition, slot})
	return httpapi.Tag(slot.Version, slot), err
}

func (r routes) delete(ctx context.Context, in *struct {
	httpapi.ByID
	httpapi.Precondition
}) (*struct{}, error) {
	_, err := r.edit(ctx, &DeleteSlot{Edit{SlotID: in.ID}, in.Precondition})
	return nil, err
}

// CallOffRequest is the wish to call a slot off.
type CallOffRequest struct {
	RefundPercent *int   `json:"refundPercent,omitempty" minimum:"0" maximum:"100" doc:"The least that each booking gets back; 100 if left out. A repeat can only raise it."`
	Reason        string `json:"reason,omitempty" maxLength:"200"`
}

func (r routes) callOff(ctx context.Context, in *struct {
	httpapi.ByID
	Body *CallOffRequest
}) (Slot, error) {
	command := &CallOffSlot{Edit: Edit{SlotID: in.ID}, RefundPercent: 100}
	if in.Body != nil {
		if command.Note = in.Body.Reason; in.Body.RefundPercent != nil {
			command.RefundPercent = *in.Body.RefundPercent
		}
	}
	return r.edit(ctx, command)
}

func (r routes) edit(ctx context.Context, command editor) (Slot, error) {
	if err := r.Call(ctx, command); err != nil {
		return Slot{}, err
	}
	if refusal := command.edit().Refusal; refusal != nil {
		return Slot{}, httpapi.Refused(*refusal)
	}
	return command.edit().Result, nil
}

func (r routes) get(ctx context.Context, in *httpapi.ByID) (*httpapi.Tagged[Slot], error) {
	found, err := selectSlots(ctx, r.DB, "SELECT * FROM slots WHERE id = $1", "id", in.ID)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, httpapi.Refused(*noSuchSlot())
	}
	return httpapi.Tag(found[0].Version, found[0]), nil
}

// Seat is one of a slot's named places.
type Seat struct {
	Name  string `json:"name"`
	State string `json:"state" enum:"FREE,HELD,SOLD"`

	position int
}

var seatStates = map[byte]string{seatFree: "FREE", seatHeld: "HELD", seatSold: "SOLD"}

func (r routes) seats(ctx context.Context, in *struct {
	httpapi.ByID
	httpapi.PageQuery
	State string `query:"state" enum:"FREE,HELD,SOLD" doc:"Only the seats in this state."`
}) (httpapi.Page[Seat], error) {
	after, err := httpapi.CursorOf[int](in.PageQuery)
	if err != nil {
		return httpapi.Page[Seat]{}, err
	}
	var names string
	var states []byte
	err = r.DB.QueryRow(ctx, `SELECT coalesce((SELECT names FROM seat_lists WHERE slot_id = id), ''), (SELECT states FROM seat_maps WHERE slot_id = id)
		FROM slots WHERE id = $1`, in.ID).Scan(&names, &states)
	if err != nil {
		return httpapi.Page[Seat]{}, httpapi.IfMissing(err, events.SlotNotFound)
	}
	found, list := []Seat{}, splitSeats(names)
	for at := 0; at < len(states) && len(found) <= in.Limit; at++ {
		if state := seatStates[states[at]]; (after == nil || at > *after) && (in.State == "" || state == in.State) {
			found = append(found, Seat{list[at], state, at})
		}
	}
	return httpapi.PageOf(in.PageQuery, found, func(s Seat) int { return s.position })
}

// selectSlots adds their listings to the rows that a query of slots selects. order may name id and starts_at.
func selectSlots(ctx context.Context, db saga.Querier, query, order string, args ...any) ([]Slot, error) {
	rows, _ := db.Query(ctx, `SELECT id, capacity, supplier_id, starts_at, sale_opens_at, sale_closes_at, max_per_user, held, sold, waiting,
			called_off, version, seats_version, coalesce(name, ''), ends_at, coalesce(time_zone, ''), metadata, coalesce(updated_by, '')
		FROM (`+query+`) found LEFT JOIN LATERAL (SELECT * FROM listings WHERE slot_id = id OFFSET 0) listing ON true ORDER BY `+order, args...)
	isStaff := httpapi.CallerOf(ctx).Role&(httpapi.Operator|httpapi.Support) != 0
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (Slot, error) {
		var s Slot
		var l Listing
		err := row.Scan(&s.ID, &s.Capacity, &s.SupplierID, &s.StartsAt, &s.SaleOpensAt, &s.SaleClosesAt, &s.MaxPerUser, &s.Held, &s.Sold, &s.Waiting,
			&s.CalledOff, &s.Version, &s.SeatsVersion, &l.Name, &l.EndsAt, &l.TimeZone, &l.Metadata, &l.UpdatedBy)
		if !isStaff {
			l.UpdatedBy = ""
		}
		return shown(s, l), err
	})
}
