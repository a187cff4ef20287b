package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pavane-saga/pavane/e2e/harness"
	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/internal/system/catalog"
	"github.com/pavane-saga/pavane/internal/system/embedded/gateway"
	"github.com/pavane-saga/pavane/saga"
	"github.com/pavane-saga/pavane/services/booking"
	"github.com/pavane-saga/pavane/services/ledger"
	"github.com/pavane-saga/pavane/services/payment"
)

// judgement adds up what the orders should have cost. It shares no code with the services or the audit.
type judgement struct {
	problems []error
	sold     map[*slot]int64
	bought   map[purchase]int64
	redeemed map[*coupon]int64
	spent    map[*user]int64
	earned   map[string]int64 // by supplier
	charged  map[string]int64 // by booking id, for every booking that tries a card
	seated   map[seat]bool
	waiters  map[*slot][]*order
}

type seat struct {
	slot *slot
	name string
}

type purchase struct {
	slot *slot
	user *user
}

func (j *judgement) require(holds bool, format string, args ...any) {
	if !holds {
		j.problems = append(j.problems, fmt.Errorf(format, args...))
	}
}

// judge holds the books against what the driver asked for and was told.
func judge(s *sale, b books) []error {
	j := &judgement{
		sold: map[*slot]int64{}, bought: map[purchase]int64{}, redeemed: map[*coupon]int64{},
		spent: map[*user]int64{}, earned: map[string]int64{}, charged: map[string]int64{}, seated: map[seat]bool{}, waiters: map[*slot][]*order{},
	}
	unclaimed, outcomes := maps.Clone(b.bookings), map[booking.Status]bool{}
	for _, o := range s.orders {
		j.require(o.complaints == nil, "order %d: %v", o.number, o.complaints)
		found, exists := unclaimed[o.id]
		delete(unclaimed, o.id)
		if j.require(exists, "order %d is lost: there is no booking %s of its own", o.number, o.id); exists {
			j.outcome(o, found)
			j.count(o, found)
			outcomes[found.Status] = true
		}
	}
	for id := range unclaimed {
		j.require(false, "nobody asked for booking %s", id)
	}
	j.require(outcomes[booking.Confirmed] && outcomes[booking.Failed] && outcomes[booking.Cancelled], "the run proves little: its only outcomes are %v", outcomes)
	j.stock(s, b)
	j.cards(b.intents)
	return j.problems
}

// reasons lists why the order may fail, and says whether it must not be confirmed.
func (o *order) reasons() (may []string, must bool) {
	limited := o.takes(func(s *slot) bool { return s.capacity != plenty })
	unpaid := o.hold != paidAtOnce || o.card == gateway.CardThreeDSecure
	for reason, applies := range map[string]bool{
		events.Expired:           true,
		events.FraudBlocked:      o.user.blocked,
		events.CouponExhausted:   o.coupon != nil && o.coupon.maxUses != plenty,
		events.SoldOut:           limited && o.hold != waitlisted,
		events.SeatTaken:         o.has(func(i item) bool { return i.seats != nil }),
		events.UserLimitReached:  o.takes(func(s *slot) bool { return s.maxPerUser != plenty }) || limited && unpaid,
		events.SlotNotOnSale:     o.calledOff(),
		events.GateRefused:       o.gateRefuses,
		events.InsufficientFunds: o.card == "" && o.user.funds != plenty,
		events.PaymentDeclined:   o.card == gateway.CardDeclined,
	} {
		if applies {
			may = append(may, reason)
		}
	}
	return may, o.user.blocked || o.card == gateway.CardDeclined || o.gateRefuses || o.hold == abandoned
}

// remains is what should be left of an item of a booking that was confirmed.
type remains struct {
	units int
	paid  int64 // in hundredths of a unit's price
}

func (o *order) remains() (all []remains, hasPlaces bool) {
	for n, i := range o.items {
		r, fee := remains{i.quantity, 100 * int64(i.quantity)}, int64(100-i.refundPercent)
		switch {
		case i.calledOff():
			r = remains{}
		case o.change == cancelled:
			r = remains{0, fee * int64(i.quantity)}
		case o.change == oneUnitCancelled && n == 0:
			r = remains{r.units - 1, r.paid - 100 + fee}
		case o.change == givenGoodwill:
			r.paid -= goodwillPercent
		}
		if hasPlaces = hasPlaces || len(i.slots) > 0 && r.units > 0; len(i.slots) == 0 && !hasPlaces {
			r = remains{} // a fee comes last, and goes with the last place
		}
		all = append(all, r)
	}
	return all, hasPlaces
}

func (j *judgement) outcome(o *order, b booking.BookingView) {
	check := func(holds bool, otherwise string) {
		if !holds {
			j.require(false, "booking %s is %s (%s), but %s", b.ID, b.Status, b.Reason, otherwise)
		}
	}
	may, mustFail := o.reasons()
	_, hasPlaces := o.remains()
	check(b.UserID == o.user.id && slices.EqualFunc(b.Items, o.items, func(got booking.ItemView, want item) bool {
		return got.OfferID == want.id && got.Quantity == want.quantity
	}), "it is not what was asked for")
	check(b.ConfirmedAt == nil || !mustFail, "it should never have been confirmed")
	check(b.ConfirmedAt == nil || b.Total == o.total(), "its total is wrong")
	check(b.ConfirmedAt != nil || o.told != booking.Confirmed, "the customer was told that it was confirmed")
	check(o.told != booking.Failed || b.Status == booking.Failed && b.Reason == o.toldReason, "the customer was told "+o.toldReason)
	check(o.toldRefund == nil || b.Status == booking.Cancelled && keepsPromise(b, *o.toldRefund, o.calledOff()),
		"the customer was promised another refund")
	switch {
	case b.Status == booking.Confirmed:
		check(hasPlaces, "the customer cancelled it, or its slot was called off")
	case b.Status == booking.Cancelled:
		check(!hasPlaces || b.ConfirmedAt == nil && o.calledOff(), "nobody cancelled it")
	case b.Status == booking.Failed:
		// Payment may see the deadline pass before booking does.
		expiredAtPayment := b.Reason == events.PaymentUnavailable && strings.Contains(b.Detail, "deadline")
		check(slices.Contains(may, b.Reason) || expiredAtPayment, "it gave no cause for that")
	case o.hold == waitlisted && o.change != cancelled && slices.Contains(b.Awaiting, events.AwaitsPlaces):
		list := o.items[0].slots[0]
		j.waiters[list] = append(j.waiters[list], o)
	default:
		check(false, "it should have ended")
	}
}

// keepsPromise allows for a card that was voided in place of a full refund, and for a call-off that topped one up.
func keepsPromise(b booking.BookingView, refund int64, calledOff bool) bool {
	voided := b.Charged == 0 && b.Refund == 0 && refund == b.Total
	return b.Refund == refund || voided || calledOff && b.Refund > refund
}

func (j *judgement) count(o *order, b booking.BookingView) {
	var paid int64
	if all, hasPlaces := o.remains(); b.ConfirmedAt != nil && len(b.Items) == len(all) {
		for n, r := range all {
			j.item(o, b, n, r.units)
			j.earned[o.items[n].supplier()] += harness.Price * r.paid / 100
			paid += o.unitPrice() * r.paid / 100
		}
		if hasPlaces || paid > 0 {
			j.redeemed[o.coupon]++
		}
		j.require(b.Charged-b.Refund == paid && b.Refunded == b.Refund,
			"booking %s was charged %d and has a refund of %d, of which %d is paid; want %d", b.ID, b.Charged, b.Refund, b.Refunded, b.Charged-paid)
	}
	if o.card != "" {
		j.charged[o.id.String()] = paid
	} else if j.spent[o.user] += paid; o.hold == paidAfterDecline {
		j.charged[o.id.String()] = 0
	}
}

func (j *judgement) item(o *order, b booking.BookingView, n, units int) {
	asked, got := o.items[n], b.Items[n]
	j.require(got.Quantity-got.Cancelled == units, "booking %s has %d of %s left, want %d", b.ID, got.Quantity-got.Cancelled, asked.id, units)
	for _, s := range asked.slots {
		j.sold[s] += int64(units)
		j.bought[purchase{s, o.user}] += int64(units)
		if units > 0 && s.moves {
			j.require(got.StartsAt != nil && got.StartsAt.Equal(secondStart), "booking %s has not moved with %s", b.ID, s.id)
		}
		if units > 0 && s.seated {
			j.require(len(got.Seats) == units && (asked.seats == nil || slices.Equal(got.Seats, asked.seats)), "booking %s has the wrong seats: %v", b.ID, got.Seats)
			for _, name := range got.Seats {
				j.require(!j.seated[seat{s, name}], "seat %s of %s is sold twice", name, s.id)
				j.seated[seat{s, name}] = true
			}
		}
	}
}

func (j *judgement) stock(s *sale, b books) {
	balance := func(account string, want int64) {
		got := b.accounts[account].Balance
		j.require(want >= 0, "%s was overdrawn to %d", account, want)
		j.require(got == ledger.Sum(fmt.Sprint(want)) || got == "" && want == 0, "%s has %s, want %d", account, got, want)
	}
	for _, slot := range s.slots {
		got, want := b.slots[slot.id], j.sold[slot]
		j.require(want <= slot.capacity, "slot %s is oversold: %d of %d", slot.id, want, slot.capacity)
		j.require(got.Sold == want && got.Held == 0, "slot %s has %d sold and %d held, want %d and 0", slot.id, got.Sold, got.Held, want)
		j.require(got.Waiting == int64(len(j.waiters[slot])), "slot %s counts %d waiters, want %d", slot.id, got.Waiting, len(j.waiters[slot]))
		for _, o := range j.waiters[slot] {
			j.require(int64(o.items[0].quantity) > slot.capacity-want, "slot %s has %d places empty beside the waiter %s", slot.id, slot.capacity-want, o.id)
		}
	}
	for _, offer := range s.offers {
		balance("supplier:"+offer.supplier(), j.earned[offer.supplier()])
	}
	for p, places := range j.bought {
		j.require(places <= p.slot.maxPerUser, "%s has %d places in %s, over its limit", p.user.id, places, p.slot.id)
	}
	for _, c := range s.coupons {
		got, want := b.coupons[c.code], j.redeemed[c]
		j.require(want <= c.maxUses, "coupon %s is overused: %d of %d", c.code, want, c.maxUses)
		j.require(got.Redeemed == want && got.Reserved == 0, "coupon %s has %d redeemed and %d reserved, want %d and 0", c.code, got.Redeemed, got.Reserved, want)
	}
	for _, u := range s.users {
		balance("wallet:"+u.id, u.funds-j.spent[u])
	}
	balance("holds", 0)
}

func (j *judgement) cards(intents []gateway.Book) {
	paid, charges := map[string]int64{}, map[string]int{}
	for _, intent := range intents {
		id := intent.Metadata[payment.BookingTag]
		_, known := j.charged[id]
		j.require(known, "intent %s is for no card booking", intent.IntentID)
		j.require(intent.Held == 0, "booking %s still holds %d on a card", id, intent.Held)
		if paid[id] += intent.Captured - intent.Refunded; intent.Captured > 0 {
			charges[id]++
		}
	}
	for id, want := range j.charged {
		j.require(charges[id] <= 1, "booking %s was charged %d times", id, charges[id])
		j.require(paid[id] == want, "booking %s cost its card %d, want %d", id, paid[id], want)
	}
}

// judgeDeadLetters requires each service to have parked the bad records in its topics, and nothing else.
func judgeDeadLetters(bad []*kgo.Record, prefix string, parked map[string]map[place]saga.DeadLetter) []error {
	var j judgement
	for _, flow := range catalog.Flows() {
		others := maps.Clone(parked[flow.Service])
		for _, record := range bad {
			if slices.ContainsFunc(flow.Consumed(), func(t *events.Type) bool { return t.Topic(prefix) == record.Topic }) {
				at := place{record.Topic, record.Partition, record.Offset}
				_, found := others[at]
				j.require(found, "%s did not park the bad record at %v", flow.Service, at)
				delete(others, at)
			}
		}
		for at, letter := range others {
			j.require(false, "%s parked a good record at %v: %s", flow.Service, at, letter.Error)
		}
	}
	return j.problems
}
