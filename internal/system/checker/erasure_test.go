package checker

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/saga"
	"github.com/pavane-saga/pavane/services/booking"
	"github.com/pavane-saga/pavane/services/ledger"
)

// erasureVariant is a user who is erased up to twice. The wallet may be emptied at any moment.
type erasureVariant struct {
	parts  int64 // that the user's bookings fill
	funded bool
}

// erasureWorld has, as any world, every event so far.
type erasureWorld struct {
	Row    booking.Erasure
	Asked  int
	Funded bool
	Events map[string]events.Event
}

func TestExploreAnErasure(t *testing.T) {
	all := booking.Erasers
	booking.Erasers = all[:2] // the others would only multiply the states
	t.Cleanup(func() { booking.Erasers = all })
	ExploreEach(t, map[string]erasureVariant{"in two parts": {parts: 2}, "of a user with money": {parts: 1, funded: true}}, erasureVariant.explore)
}

func (v erasureVariant) explore() (result Result, err error) {
	bookings, wallets := booking.New(booking.Settings{}), ledger.New()
	queue, seen := []erasureWorld{{Funded: v.funded, Events: map[string]events.Event{}}}, map[string]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		from, resting := queue[0], true
		here := from.key()
		for _, m := range from.messages() {
			w := v.after(from, m, bookings, wallets)
			if err := v.check(w); err != nil {
				return result, fmt.Errorf("%w, on %s", err, nameOf(m))
			}
			key := w.key()
			if result.Moves++; !seen[key] {
				seen[key], queue = true, append(queue, w)
			}
			resting = resting && key == here
		}
		if resting && from.Row.FinishedAt == nil && from.Row.Refusal == "" {
			return result, fmt.Errorf("an erasure never ends: %+v", from.Row)
		}
	}
	result.States = len(seen)
	return result, nil
}

// emptyWallet stands for a withdrawal.
type emptyWallet struct{ saga.Command }

func (w erasureWorld) messages() []saga.Message {
	messages := []saga.Message{&booking.AnnounceErasure{UserID: "ann"}, &emptyWallet{}}
	if w.Asked < 2 {
		messages = append(messages, &booking.RequestErasure{UserID: "ann"})
	}
	for _, key := range slices.Sorted(maps.Keys(w.Events)) {
		erased, ok := w.Events[key].(*events.UserErased)
		if !ok {
			messages = append(messages, w.Events[key])
			continue
		}
		for _, service := range booking.Erasers {
			messages = append(messages, &events.ErasureCompleted{UserID: "ann", RequestedAt: erased.RequestedAt, Part: erased.Part, Service: service})
		}
	}
	return messages
}

func (w erasureWorld) key() string {
	return fmt.Sprint(Describe(w.Row), w.Asked, w.Funded, slices.Sorted(maps.Keys(w.Events)))
}

// after has the timer always due, and stands in for Load: each part is one booking.
func (v erasureVariant) after(w erasureWorld, m saga.Message, bookings saga.Service[booking.State], wallets saga.Service[ledger.State]) erasureWorld {
	var emitted []events.Event
	switch m.(type) {
	case *emptyWallet:
		w.Funded = false
	case *events.ErasureRequested:
		s := &ledger.State{}
		if w.Funded {
			s.Funded = map[string]ledger.Wallet{"ann": {Available: 1}}
		}
		emitted = wallets.Apply(s, m, Start)
	default:
		from := w.Row.ToSeq
		if len(w.Row.WaitingOn) > 0 {
			from = w.Row.FromSeq
		}
		s := &booking.State{}
		s.Erasures = map[string]booking.Erasure{"ann": w.Row}
		s.Parts = map[string]booking.ErasurePart{"ann": {RequestedAt: w.Row.RequestedAt, FromSeq: from, ToSeq: from + 1, More: from+1 < v.parts}}
		emitted = bookings.Apply(s, m, Start)
		if !s.Erasures["ann"].RequestedAt.Equal(w.Row.RequestedAt) {
			w.Asked++
		}
		if w.Row = s.Erasures["ann"]; w.Row.DueAt != nil {
			w.Row.DueAt = &Start
		}
		if completed, ok := m.(*events.ErasureCompleted); ok {
			emitted = append(emitted, completed)
		}
	}
	w.Events = maps.Clone(w.Events)
	for _, e := range emitted {
		w.Events[erasureKey(e)] = e
	}
	return w
}

func erasureKey(e events.Event) string { return nameOf(e) + Describe(e) }

func (v erasureVariant) check(w erasureWorld) error {
	has := func(e events.Event) bool { return w.Events[erasureKey(e)] != nil }
	for _, e := range w.Events {
		if erased, ok := e.(*events.UserErased); ok && (w.Funded || !has(&events.ErasureChecked{UserID: "ann", RequestedAt: erased.RequestedAt})) {
			return errors.New("a user is erased before the ledger has found their wallet empty")
		}
	}
	for part := 1; w.Row.FinishedAt != nil && part <= int(v.parts); part++ {
		for _, service := range booking.Erasers {
			if !has(&events.ErasureCompleted{UserID: "ann", RequestedAt: w.Row.RequestedAt, Part: part, Service: service}) {
				return fmt.Errorf("an erasure is done before %s has cleared part %d", service, part)
			}
		}
	}
	return nil
}
