package booking

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/internal/base/money"
	"github.com/pavane-saga/pavane/saga"
)

// ItemsWish is what to cancel, and why.
type ItemsWish struct {
	Items []events.CancelledItem `json:"items"` // none means all that is left
	Words string                 `json:"words,omitempty"`
}

func (w ItemsWish) wish(key string, atLeast int) Wish {
	return newWish(key, struct {
		ItemsWish
		AtLeast int
	}{w, atLeast})
}

// Cancel is the command to cancel a booking, or some of its units.
type Cancel struct {
	saga.Command
	Key string // for idempotency; a part cancellation needs one
	ItemsWish
	AtLeast        int  // the refund percent that an operator grants
	EvenIfStarted  bool // as an operator may
	ExpectedRefund *int64

	Answer
}

func cancelOnCall(s *State, b *Booking, c *Cancel, now time.Time) ([]events.Event, *events.Cause) {
	wish := c.ItemsWish.wish(c.Key, c.AtLeast)
	if earlier, refusal := b.earlier(wish); len(c.Items) > 0 && (earlier != nil || refusal != nil) {
		return nil, refusal
	}
	followed := s.follow(b, now)
	if c.ExpectedRefund != nil {
		if shown, refusal := Preview(*b, c, now); refusal == nil && shown.Refund != *c.ExpectedRefund {
			return followed, events.Refuse(RefundChanged, "the refund is now %s", money.Format(shown.Refund, b.Currency))
		}
	}
	wishes := b.Wishes
	if len(c.Items) > 0 {
		b.Wishes = appended(wishes, wish) // first, so that the event carries its key
	}
	emitted, refusal := s.cancel(b, c, now)
	if refusal != nil {
		b.Wishes = wishes
	}
	return append(followed, emitted...), refusal
}

func cancelOnEvent(s *State, b *Booking, e *events.CancellationRequested, now time.Time) []events.Event {
	words := events.Remark(e.Reason)
	if b.note(e.BookingID, now); b.Status == Noted {
		b.Cause = events.Cause{Detail: cmp.Or(b.Detail, words)}
		return nil
	}
	emitted, _ := cancelOnCall(s, b, &Cancel{ItemsWish: ItemsWish{Words: words}}, now)
	return emitted // it is refused only if the booking has failed or started, as the booking shows
}

func cancelItemsOnEvent(s *State, b *Booking, e *events.ItemsCancellationRequested, now time.Time) []events.Event {
	asked := ItemsWish{e.Items, events.Remark(e.Reason)}
	wish := asked.wish(keyOf(e.Key), 0)
	if b.note(e.BookingID, now); !b.isNew(wish) {
		return nil
	}
	if wish.Refusal = cmp.Or(checkKey(e.Key), events.CheckCancelled(e.Items)); wish.Refusal == nil {
		wish.Items = &asked
	}
	if b.Wishes = appended(b.Wishes, wish); b.undecided() {
		return nil // it waits for the confirmation, which it may have overtaken
	}
	return append(s.follow(b, now), s.cancelWished(b, now)...)
}

// cancelWished carries out the part cancellations that were published.
func (s *State) cancelWished(b *Booking, now time.Time) (emitted []events.Event) {
	b.Wishes = slices.Clone(b.Wishes)
	for i, wish := range b.Wishes {
		if wish.Items != nil {
			b.Wishes[i].Items = nil // first, so that the event carries its key
			changed, refusal := s.cancel(b, &Cancel{ItemsWish: *wish.Items}, now)
			emitted, b.Wishes[i].Refusal = append(emitted, changed...), refusal
		}
	}
	return emitted
}

func (s *State) cancel(b *Booking, c *Cancel, now time.Time) ([]events.Event, *events.Cause) {
	change, whole := Change{Kind: events.KindItemsCancelled, Note: c.Words, Actor: c.Actor}, len(c.Items) == 0
	switch {
	case b.Status == Failed:
		return nil, events.Refuse(NotCancellable, "the booking has failed, so there is nothing to cancel")
	case b.Status != Confirmed && !whole:
		return nil, events.Refuse(NotCancellable, "only a confirmed booking can be cancelled in part")
	case b.Status == Pending:
		return s.cancelPending(b, change, now), nil
	case b.ConfirmedAt == nil:
		return nil, nil
	case b.Status == Cancelled:
		change.Kind = events.KindGoodwill
	}
	lines, percent, refusal := c.apply(b.lines(), now)
	if refusal != nil {
		return nil, refusal
	}
	return s.revise(b, lines, change, percent, now), nil
}

// apply cancels the units in the lines. It returns the percent that they were all cancelled at, or -1.
func (c *Cancel) apply(lines []Line, now time.Time) (_ []Line, percent int, refusal *events.Cause) {
	percents := map[int]bool{}
	cancel := func(line *Line, units int, seats []string) {
		if units == 0 {
			return
		}
		if line.takesPlaces() && !c.EvenIfStarted && now.After(*line.StartsAt) {
			refusal = cmp.Or(refusal, events.Refuse(NotCancellable, "item %s has started", line.OfferID))
		}
		percent = max(c.AtLeast, line.percentAt(now))
		percents[percent] = true
		line.cancel(units, seats, percent)
	}
	for _, item := range c.Items {
		line, units, problem := findUnits(lines, item)
		if problem != nil {
			return nil, 0, problem
		}
		cancel(line, units, item.Seats)
	}
	if whole := len(c.Items) == 0; whole || !hasPlaces(lines) { // the last place takes the fees with it
		for i := range lines {
			if cancel(&lines[i], lines[i].Left(), nil); whole {
				lines[i].topUp(c.AtLeast)
			}
		}
	}
	if len(percents) != 1 {
		percent = -1
	}
	return lines, percent, refusal
}

func findUnits(lines []Line, item events.CancelledItem) (line *Line, units int, refusal *events.Cause) {
	i := slices.IndexFunc(lines, func(l Line) bool { return l.OfferID == item.OfferID })
	if i < 0 {
		return nil, 0, events.Refuse(NotCancellable, "the booking has no item %s", item.OfferID)
	}
	line, units = &lines[i], max(item.Quantity, len(item.Seats))
	if missing := slices.IndexFunc(item.Seats, func(seat string) bool { return !slices.Contains(line.Seats, seat) }); missing >= 0 {
		return nil, 0, events.Refuse(NotCancellable, "item %s does not have seat %s", item.OfferID, item.Seats[missing])
	}
	if units > line.Left() {
		return nil, 0, events.Refuse(NotCancellable, "item %s has %d left, so %d cannot be cancelled", item.OfferID, line.Left(), units)
	}
	return line, units, nil
}

// Cancellation is what a cancellation would refund now or, if there is nothing left to cancel or grant, did refund.
type Cancellation struct {
	RefundPercent int    `json:"refundPercent"`
	Refund        int64  `json:"refund" doc:"What goes back to the customer, beside any earlier refund."`
	Fee           int64  `json:"fee" doc:"What the customer has paid for the cancelled units and does not get back."`
	Charged       int64  `json:"charged" doc:"What the customer has been charged for the booking."`
	Currency      string `json:"currency"`
}

// Preview cancels a copy of the booking, in a working set of its own.
func Preview(before Booking, c *Cancel, now time.Time) (Cancellation, *events.Cause) {
	after := before
	emitted, refusal := (&State{}).cancel(&after, c, now)
	shown := Cancellation{after.RefundPercent, after.moneyBack(), after.fees(), after.Charged(), after.Currency}
	if len(emitted) > 0 {
		if shown.Refund -= before.moneyBack(); before.Status == Confirmed {
			shown.Fee -= before.fees()
		}
	} else if history := before.history(); len(history) > 0 && c.ExpectedRefund != nil {
		shown.Refund = history[len(history)-1].Refund // a repeat expects what the first call did
	}
	if before.Status == Confirmed {
		if _, shown.RefundPercent, _ = c.apply(before.lines(), now); shown.RefundPercent < 0 {
			shown.RefundPercent = int(money.Share(100, shown.Refund, max(shown.Refund+max(shown.Fee, 0), 1)))
		}
	}
	return shown, refusal
}

func (b *Booking) fees() (fees int64) {
	for _, line := range b.lines() {
		fees += line.Fee
	}
	return min(fees, b.Charged())
}

// cancelUnpaid ends what a user had begun before being blocked.
func cancelUnpaid(s *State, e *events.BlocklistChanged, now time.Time) (emitted []events.Event) {
	for _, id := range slices.SortedFunc(maps.Keys(s.Bookings), func(a, b uuid.UUID) int { return bytes.Compare(a[:], b[:]) }) {
		if b := s.Bookings[id]; b.UserID == e.UserID && b.Status == Pending && !b.CreatedAt.After(e.OccurredAt) {
			emitted = append(emitted, s.cancelPending(&b, Change{Note: "the user has been blocked", Actor: e.Actor}, now)...)
			s.Bookings[id] = b
		}
	}
	return emitted
}
