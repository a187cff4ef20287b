package booking

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/google/uuid"
	"pgregory.net/rapid"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/internal/system/seeded"
	"github.com/pavane-saga/pavane/saga"
)

func TestRefund(t *testing.T) {
	tiers := []Tier{{24, 50}, {1_000_000, 90}, {72, 100}, {0, 10}}
	for _, c := range []struct {
		name     string
		tiers    []Tier
		startsAt time.Time
		granted  int
		refund   int64
	}{
		{"the longest tier that fits", tiers, noon.Add(100 * time.Hour), 0, 999},
		{"a tier includes its own hour", tiers, noon.Add(72 * time.Hour), 0, 999},
		{"a half rounds up", tiers, noon.Add(72*time.Hour - time.Millisecond), 0, 500},
		{"the longest, not the kindest, centuries ahead", tiers, noon.AddDate(5000, 0, 0), 0, 899},
		{"at the start", tiers, noon, 0, 100},
		{"after the start", tiers, noon.Add(-time.Millisecond), 0, 0},
		{"no tiers", nil, noon.Add(time.Hour), 0, 0},
		{"an operator grants more", tiers, noon, 80, 799},
		{"but never less", tiers, noon.Add(24 * time.Hour), 20, 500},
	} {
		b := Booking{Status: Confirmed, ConfirmedAt: &noon, Subtotal: 1100}
		b.lineColumns = lineColumns{SlotID: "gala", Quantity: 3, Discount: 101, Tiers: c.tiers, StartsAt: &c.startsAt}
		if shown, refusal := Preview(b, &Cancel{AtLeast: c.granted, EvenIfStarted: true}, noon); shown.Refund != c.refund || shown.Fee != 999-c.refund || refusal != nil {
			t.Errorf("%s: got %+v and %v, want a refund of %d", c.name, shown, refusal, c.refund)
		}
	}
}

func TestAStoredCancellationCanBeToppedUp(t *testing.T) {
	b := Booking{ID: uuid.Max, Status: Cancelled, ConfirmedAt: &noon, EndedAt: &noon, Subtotal: 1100, RefundPercent: 50, Refund: 500}
	b.lineColumns = lineColumns{SlotID: "gala", Quantity: 3, Discount: 101, StartsAt: &noon}
	s := &State{Bookings: map[uuid.UUID]Booking{b.ID: b}}
	emitted := New(Settings{}).Apply(s, &Cancel{Command: saga.Command{BookingID: b.ID}, AtLeast: 100}, noon)
	amended, after := emitted[0].(*events.BookingAmended), s.Bookings[b.ID]
	got := fmt.Sprint(amended.Revision, amended.Refund, amended.Items[0].DiscountRefund, after.Changes[1].Refund, after.RefundPercent, after.KeepsCoupons())
	if want := "2 999 101 499 100 true"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func drawOrder(t *rapid.T) Booking {
	b, start := Booking{ID: uuid.Max, Status: Confirmed, ConfirmedAt: &noon}, noon.Add(time.Hour)
	lines := make([]Line, rapid.IntRange(1, 4).Draw(t, "items"))
	for i := range lines {
		subtotal := rapid.OneOf(rapid.Int64Range(0, 1000), rapid.Int64Range(0, math.MaxInt64/4)).Draw(t, "subtotal")
		lines[i].RequestedItem = events.RequestedItem{OfferID: fmt.Sprint(i), Quantity: rapid.IntRange(1, 7).Draw(t, "quantity"), Subtotal: subtotal}
		if i == 0 || rapid.Bool().Draw(t, "takes a place") {
			lines[i].SlotIDs = []string{"gala"}
		}
		lines[i].Discount, lines[i].StartsAt = rapid.Int64Range(0, subtotal).Draw(t, "discount"), &start
		lines[i].Tiers, b.Subtotal = []Tier{{RefundPercent: rapid.IntRange(0, 100).Draw(t, "percent")}}, b.Subtotal+subtotal
	}
	b.setLines(lines)
	return b
}

// A supplier gives back what the customer and promotions get for its items, so holding each item to its two shares holds all three.
func TestRefundsNeverPassTheTotalAndReachItExactly(t *testing.T) {
	service, head := New(Settings{}), saga.Command{BookingID: uuid.Max}
	seeded.Check(t, 1000, func(t *rapid.T) {
		s := &State{Bookings: map[uuid.UUID]Booking{uuid.Max: drawOrder(t)}}
		apply := func(m saga.Message) Booking {
			before := s.Bookings[uuid.Max]
			service.Apply(s, m, noon)
			after := s.Bookings[uuid.Max]
			for i, is := range after.Order() {
				was := before.Order()[i]
				if is.Cancelled < was.Cancelled || is.Cancelled > is.Quantity || is.Refund < was.Refund || is.DiscountRefund < was.DiscountRefund ||
					is.Fee < 0 || is.DiscountFee < 0 || is.Refund+is.Fee > is.Total() || is.DiscountRefund+is.DiscountFee > is.Discount {
					t.Fatalf("an item goes from %+v to %+v", was, is)
				}
			}
			if after.Refund != events.Refunded(after.Order()) {
				t.Fatalf("the refund is %d, of items %+v", after.Refund, after.Order())
			}
			return after
		}
		atLeast := rapid.SampledFrom([]int{0, 100}).Draw(t, "granted for every part")
		for step := range rapid.IntRange(0, 8).Draw(t, "changes") {
			b := s.Bookings[uuid.Max]
			if amount := rapid.Int64Range(0, b.Total()-b.Refund).Draw(t, "goodwill"); amount > 0 && rapid.Bool().Draw(t, "is goodwill") {
				if after := apply(&Goodwill{Command: head, Key: fmt.Sprint(step), Amount: amount}); after.Refund != b.Refund+amount {
					t.Fatalf("goodwill of %d takes the refund from %d to %d", amount, b.Refund, after.Refund)
				}
				continue
			}
			item := events.CancelledItem{OfferID: fmt.Sprint(rapid.IntRange(0, 3).Draw(t, "item")), Quantity: rapid.IntRange(1, 7).Draw(t, "units")}
			after := apply(&Cancel{Command: head, Key: fmt.Sprint(step), AtLeast: atLeast, ItemsWish: ItemsWish{Items: []events.CancelledItem{item}}})
			if atLeast == 100 && after.Status == Cancelled && !allRefunded(after.lines()) {
				t.Fatalf("every part went at 100%%, and that leaves %+v", after.Order())
			}
		}
		last := &Cancel{Command: head, AtLeast: rapid.IntRange(0, 100).Draw(t, "granted for the rest")}
		if first := apply(last); apply(last).Revision != first.Revision {
			t.Fatal("a repeat changed the booking")
		}
		for _, item := range new(apply(&Cancel{Command: head, AtLeast: 100})).Order() {
			if item.Refund != item.Total() || item.DiscountRefund != item.Discount {
				t.Fatalf("at 100%%, an item has %+v", item)
			}
		}
	})
}
