package booking

import (
	"slices"
	"time"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/internal/base/money"
	"github.com/pavane-saga/pavane/saga"
)

// Change is one change after the sale, or the cancellation of a booking that was never confirmed.
type Change struct {
	Revision int       `json:"revision"`
	Kind     string    `json:"kind" doc:"ITEMS_CANCELLED, CALLED_OFF, GOODWILL or GATEWAY_REFUND."`
	Note     string    `json:"note,omitempty"`
	Actor    string    `json:"actor,omitempty" doc:"Who asked for it, if it was by a call."`
	At       time.Time `json:"at"`
	Refund   int64     `json:"refund" doc:"What it added to the booking's refund."`
	// KeepCoupons is set on the change that cancelled the booking, unless everything was refunded by then.
	KeepCoupons bool `json:"keepCoupons,omitempty"`
}

// revise is the one way in which a booking changes after the sale. Places only fall, and refunds only rise.
// percent is what the units were cancelled at, or -1 if no one figure describes the change.
func (s *State) revise(b *Booking, lines []Line, change Change, percent int, now time.Time) []events.Event {
	before := b.lines()
	samePlaces := slices.EqualFunc(before, lines, func(a, b Line) bool { return a.Cancelled == b.Cancelled })
	if samePlaces && slices.EqualFunc(before, lines, func(a, b Line) bool { return a.Refund == b.Refund && a.DiscountRefund == b.DiscountRefund }) {
		return nil
	}
	cancels := b.Status == Confirmed && !hasPlaces(lines)
	change.At, change.KeepCoupons, b.Freeing = now, cancels && !allRefunded(lines), b.Freeing || !samePlaces
	b.record(lines, change, b.revision()+1)
	if !hasPlaces(lines) {
		if b.RefundPercent = percent; percent < 0 || b.Revision > 1 {
			b.RefundPercent = refundedPercent(lines)
		}
	}
	if cancels {
		return s.announceCancelled(b, change, now)
	}
	return saga.Emit(b.amendedBy(change))
}

func (b *Booking) amendedBy(change Change) *events.BookingAmended {
	return &events.BookingAmended{Facts: b.facts(), Kind: change.Kind, Note: change.Note, Refund: b.moneyBack(), UsedKeys: b.usedKeys()}
}

func (b *Booking) record(lines []Line, change Change, revision int) {
	change.Revision, change.Refund = revision, events.Refunded(itemsOf(lines))-b.Refund
	b.Changes = appended(b.history(), change)
	b.Revision, b.Refund = revision, b.Refund+change.Refund
	b.setLines(lines)
}

// cancelPending ends a booking that was never confirmed, and so never charged.
func (s *State) cancelPending(b *Booking, change Change, now time.Time) []events.Event {
	if change.Kind == "" {
		change.Kind = events.KindItemsCancelled
	}
	change.At = now
	b.RefundPercent, b.Freeing, b.Changes = 100, true, appended(b.Changes, change)
	return s.announceCancelled(b, change, now)
}

func (s *State) announceCancelled(b *Booking, change Change, now time.Time) []events.Event {
	s.end(b, Cancelled, events.Cause{Reason: events.Cancelled, Detail: change.Note}, now)
	return saga.Emit(b.cancelledBy(change))
}

func (b *Booking) cancelledBy(change Change) *events.BookingCancelled {
	return &events.BookingCancelled{
		Facts: b.facts(), Cause: b.Cause, Created: b.Stage() == Paying, WasConfirmed: b.ConfirmedAt != nil,
		RefundPercent: b.RefundPercent, Refund: b.moneyBack(), Charged: new(b.Charged()),
		KeepCoupons: change.KeepCoupons, CalledOff: change.Kind == events.KindCalledOff, UsedKeys: b.usedKeys(),
	}
}

// history returns the booking's changes, with a cancellation that format version 1 stored as only a percent.
func (b *Booking) history() []Change {
	if b.Revision == b.revision() {
		return b.Changes
	}
	return []Change{{Revision: 1, Kind: events.KindItemsCancelled, Note: b.Detail, At: *b.EndedAt, Refund: b.Refund, KeepCoupons: b.RefundPercent < 100}}
}

// KeepsCoupons reports whether the booking's coupon uses are to stay redeemed.
func (b *Booking) KeepsCoupons() bool {
	return b.Status == Confirmed || slices.ContainsFunc(b.history(), func(c Change) bool { return c.KeepCoupons })
}

// Goodwill is the command to give money back and leave the places.
type Goodwill struct {
	saga.Command
	Key    string
	Amount int64
	Words  string

	Answer
}

func goodwill(s *State, b *Booking, c *Goodwill, now time.Time) ([]events.Event, *events.Cause) {
	wish := newWish(c.Key, RefundRequest{c.Amount, c.Words})
	if earlier, refusal := b.earlier(wish); earlier != nil || refusal != nil {
		return nil, refusal
	}
	if left := b.Charged() - b.moneyBack(); c.Amount > left {
		return nil, events.Refuse(RefundTooLarge, "only %s has been charged and not refunded", money.Format(left, b.Currency))
	}
	b.Wishes = appended(b.Wishes, wish)
	return s.refund(b, c.Amount, Change{Kind: events.KindGoodwill, Note: c.Words, Actor: c.Actor}, now), nil
}

func (s *State) refund(b *Booking, amount int64, change Change, now time.Time) []events.Event {
	lines := b.lines()
	spreadRefund(lines, amount)
	return s.revise(b, lines, change, -1, now)
}

// placesFreed hears the last step of a part cancellation. A revision that follows a whole one has no coupons to wait for.
func placesFreed(_ *State, b *Booking, e *events.SlotAdjusted, _ time.Time) []events.Event {
	if e.Revision == b.Revision {
		b.Freeing = false
	}
	return nil
}

// allFreed hears the last step of a cancellation that keeps its coupons used.
func allFreed(_ *State, b *Booking, _ *events.SlotReleased, _ time.Time) []events.Event {
	b.Freeing = false
	return nil
}

// couponsFreed hears the last step of any other cancellation, or of a failure.
func couponsFreed(s *State, b *Booking, e *events.PromoRolledBack, now time.Time) []events.Event {
	emitted := onlyIfPending(fail[*events.PromoRolledBack])(s, b, e, now)
	b.Freeing = false
	return emitted
}
