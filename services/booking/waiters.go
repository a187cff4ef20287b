package booking

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/pavane-saga/pavane/internal/base/backoff"
	"github.com/pavane-saga/pavane/saga"
)

const (
	shortestPoll = 20 * time.Millisecond
	longestPoll  = 250 * time.Millisecond
	// Once this many outcomes in a row were this replica's own, there is most likely no other, and looking can wait.
	aloneAfter = 100
	alonePoll  = time.Second
)

// waiters are the calls that wait for an outcome. This replica's commits wake them at once.
// Another replica's commits are found by one query for all of them.
type waiters struct {
	mu      sync.Mutex
	byID    map[uuid.UUID][]*waiter
	arrived chan struct{}
	ownRun  int // waiters woken since a lookup last woke one
}

type waiter struct {
	since, nextPoll time.Time
	ready           func(*Booking) bool
	answer          chan Booking
}

func newWaiters() *waiters {
	return &waiters{byID: map[uuid.UUID][]*waiter{}, arrived: make(chan struct{}, 1)}
}

// wait returns the booking once it is ready, or false if ctx ends first.
func (w *waiters) wait(ctx context.Context, id uuid.UUID, ready func(*Booking) bool) (Booking, bool) {
	now := time.Now()
	me := &waiter{now, now.Add(shortestPoll), ready, make(chan Booking, 1)}
	w.mu.Lock()
	w.byID[id] = append(w.byID[id], me)
	w.mu.Unlock()
	select {
	case w.arrived <- struct{}{}:
	default:
	}

	select {
	case b := <-me.answer:
		return b, true
	case <-ctx.Done():
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.remove(id, func(other *waiter) bool { return other == me })
	return Booking{}, false
}

func (w *waiters) remove(id uuid.UUID, done func(*waiter) bool) {
	if w.byID[id] = slices.DeleteFunc(w.byID[id], done); len(w.byID[id]) == 0 {
		delete(w.byID, id)
	}
}

// wake is given this replica's own commits, or else what a lookup found.
func (w *waiters) wake(committed map[uuid.UUID]Booking, own bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.byID) == 0 {
		return
	}
	for id, b := range committed {
		if w.byID[id] == nil {
			continue
		}
		w.remove(id, func(waiter *waiter) bool {
			if !waiter.ready(&b) {
				return false
			}
			waiter.answer <- b
			if w.ownRun++; !own {
				w.ownRun = 0
			}
			return true
		})
	}
}

// due returns the bookings to look up now. The longer one has waited, the less often it is looked up.
func (w *waiters) due(now time.Time) (ids []uuid.UUID, anyWaiting bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for id, waiters := range w.byID {
		last := waiters[len(waiters)-1]
		if !now.Before(last.nextPoll) && (w.ownRun < aloneAfter || now.Sub(last.since) >= alonePoll) {
			last.nextPoll = now.Add(min(now.Sub(last.since)/2, longestPoll))
			ids = append(ids, id)
		}
	}
	return ids, len(w.byID) > 0
}

func (w *waiters) poll(ctx context.Context, rt *saga.Runtime) error {
	for backoff.Sleep(ctx, shortestPoll) == nil {
		ids, anyWaiting := w.due(time.Now())
		if !anyWaiting {
			select {
			case <-w.arrived:
			case <-ctx.Done():
			}
		}
		if ids == nil {
			continue
		}
		var found []Booking
		lookup, cancel := context.WithTimeout(ctx, outcomeWait)
		err := rt.Read(lookup, func() (err error) {
			found, err = bookings.Select(lookup, rt.DB, "WHERE id = ANY($1) AND (status <> 'PENDING' OR action_required OR awaiting IS NOT NULL AND hold IS NOT NULL)", ids)
			return err
		})
		if cancel(); err != nil {
			continue // the batches log an outage's cause, and the calls answer 202
		}
		committed := make(map[uuid.UUID]Booking, len(found))
		for _, b := range found {
			committed[b.ID] = b
		}
		w.wake(committed, false)
	}
	return nil
}
