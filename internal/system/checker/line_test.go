package checker

import (
	"testing"
	"time"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/saga"
	"github.com/pavane-saga/pavane/services/inventory"
)

func lineSlot(id string, capacity int64, seats ...string) inventory.Slot {
	return inventory.Slot{ID: id, Capacity: capacity, Seats: seats, SupplierID: "hall of " + id, StartsAt: Start.Add(time.Hour)}
}

func lineItem(offer string, quantity int, slotIDs ...string) events.RequestedItem {
	return events.RequestedItem{OfferID: offer, SlotIDs: slotIDs, Quantity: quantity}
}

func lineOrder(user, fate string, items ...events.RequestedItem) lineRequest {
	r := lineRequest{events.Request{UserID: user, Currency: "EUR"}, fate}
	r.Ask(items)
	return r
}

// lineAsk asks for places of the slot gala.
func lineAsk(user string, quantity int, fate string) lineRequest {
	return lineOrder(user, fate, lineItem("gala", quantity, "gala"))
}

func (r lineRequest) impatient() lineRequest  { r.WaitSeconds = new(0); return r }
func (r lineRequest) held() lineRequest       { r.HoldSeconds = 600; return r }
func (r lineRequest) waitlisted() lineRequest { r.Waitlist = true; return r.held() }

func linePut(slot inventory.Slot) saga.Message {
	return &inventory.PutSlot{Edit: inventory.Edit{SlotID: slot.ID}, Slot: slot}
}

func lineExploreAll(t *testing.T, all map[string]lineVariant) {
	ExploreEach(t, all, func(v lineVariant) (result Result, err error) {
		result.States, result.Moves, err = exploreLine(v)
		return result, err
	})
}

const lineTurn = "SlotReserved in its turn"

func TestExploreInventoryLine(t *testing.T) {
	gala := func(capacity int64) []inventory.Slot { return []inventory.Slot{lineSlot("gala", capacity)} }
	limited := lineSlot("gala", 3)
	limited.MaxPerUser = new(int64(2))
	lineExploreAll(t, map[string]lineVariant{
		"three for one place": {
			slots: gala(1), ticks: 1,
			requests: []lineRequest{lineAsk("ann", 1, "expires confirmed"), lineAsk("bob", 1, "expires"), lineAsk("cyd", 1, "confirmed")},
			mustSee:  []string{lineTurn, "SOLD_OUT", "SOLD_OUT after waiting", "SOLD_OUT for now after waiting"},
		},
		"a large party is passed over, and one will not wait": {
			slots: gala(2), inParts: true,
			requests: []lineRequest{lineAsk("ann", 1, "declined"), lineAsk("bob", 2, "declined"), lineAsk("cyd", 1, ""), lineAsk("dee", 1, "").impatient()},
			mustSee:  []string{lineTurn, "SOLD_OUT for now", "SOLD_OUT for now after waiting"},
		},
		"the waiting list": {
			slots: gala(1), ticks: 2,
			requests: []lineRequest{lineAsk("ann", 1, "confirmed refunded"), lineAsk("bob", 1, "declined").waitlisted(), lineAsk("cyd", 1, "").waitlisted()},
			mustSee:  []string{lineTurn, "SLOT_NOT_ON_SALE after waiting"},
		},
		"stays that overlap": {
			slots: []inventory.Slot{lineSlot("may-3", 1), lineSlot("may-4", 1)}, inParts: true,
			requests: []lineRequest{
				lineOrder("ann", "declined", lineItem("may-3", 1, "may-3")), lineOrder("bob", "declined confirmed", lineItem("may-4", 1, "may-4")),
				lineOrder("cyd", "", lineItem("stay", 1, "may-4", "may-3"), lineItem("fee", 1)), lineOrder("dee", "", lineItem("may-4", 1, "may-4")),
			},
			mustSee: []string{lineTurn, "SOLD_OUT after waiting"},
		},
		"waiting places count against a user's limit": {
			slots:    []inventory.Slot{limited},
			requests: []lineRequest{lineAsk("bob", 2, "expires"), lineAsk("ann", 2, "expires"), lineAsk("ann", 1, "")},
			mustSee:  []string{lineTurn, "USER_LIMIT_REACHED"},
		},
		"places are added, and the slot is called off": {
			slots:    gala(1),
			requests: []lineRequest{lineAsk("ann", 1, "expires"), lineAsk("bob", 1, "").waitlisted(), lineAsk("cyd", 1, "")},
			edits:    []saga.Message{linePut(lineSlot("gala", 2)), &inventory.CallOffSlot{Edit: inventory.Edit{SlotID: "gala"}, RefundPercent: 100}},
			mustSee:  []string{lineTurn, "SLOT_NOT_ON_SALE", "SLOT_NOT_ON_SALE after waiting"},
		},
		"the slot is emptied or deleted": {
			slots:    gala(1),
			requests: []lineRequest{lineAsk("ann", 1, "expires"), lineAsk("bob", 2, "expires").waitlisted()},
			edits:    []saga.Message{linePut(lineSlot("gala", 0)), &inventory.DeleteSlot{Edit: inventory.Edit{SlotID: "gala"}}},
			ticks:    1,
			mustSee:  []string{"SLOT_NOT_FOUND"},
		},
		"during an upgrade": {
			slots: gala(1), ticks: 1,
			requests: []lineRequest{lineAsk("ann", 1, "declined"), lineAsk("bob", 1, "overlooked"), lineAsk("cyd", 1, "")},
			mustSee:  []string{lineTurn},
		},
	})
}

func TestExploreInventoryOrders(t *testing.T) {
	seated := []inventory.Slot{lineSlot("gala", 0, "A1", "A2", "A3"), lineSlot("vip", 2)}
	chosen := lineItem("gala", 1, "gala")
	chosen.Seats = []string{"A2"}
	lineExploreAll(t, map[string]lineVariant{
		"cancelled places go to the line": {
			slots: seated,
			requests: []lineRequest{
				lineOrder("ann", "confirmed amended refunded lost", lineItem("adult", 1, "gala", "vip"), lineItem("child", 2, "gala")),
				lineAsk("bob", 2, "").waitlisted(),
			},
			mustSee: []string{lineTurn, "SlotAdjusted"},
		},
		"one seat for two, while the seats are named anew": {
			slots:    seated[:1],
			requests: []lineRequest{lineOrder("ann", "declined confirmed", chosen), lineOrder("bob", "", chosen), lineAsk("cyd", 2, "")},
			edits:    []saga.Message{linePut(lineSlot("gala", 0, "A2", "B1", "A1"))},
			mustSee:  []string{"SEAT_TAKEN", "SEAT_TAKEN for now", "SeatsNamed"},
		},
		"hoarding": {
			slots: []inventory.Slot{lineSlot("gala", 100)},
			requests: []lineRequest{
				lineAsk("ann", 20, "challenged declined confirmed").held(), lineAsk("ann", 1, "expires").held(), lineAsk("ann", 15, "challenged declined confirmed"),
			},
			mustSee: []string{"USER_LIMIT_REACHED", "UnpaidLimitExceeded"},
		},
	})
}

func TestExploreInventoryAnnouncesAnOldSlotOnce(t *testing.T) {
	s := clone(&inventory.State{Slots: map[string]inventory.Slot{"gala": lineSlot("gala", 5)}})
	for _, c := range []struct {
		slotID string
		want   int
	}{{"gala", 1}, {"gala", 0}, {"gone", 0}} {
		emitted := inventory.New().Apply(s, &inventory.AnnounceSlot{Edit: inventory.Edit{SlotID: c.slotID}}, Start)
		if len(emitted) != c.want || c.want > 0 && emitted[0].(*events.SlotChanged).Capacity != 5 {
			t.Errorf("announcing %s emitted %s, want %d events", c.slotID, Describe(emitted), c.want)
		}
	}
}
