package saga

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/saga/internal/consumer"
)

func TestOnlyEventsThatMayWaitLinger(t *testing.T) {
	const linger, later = 40 * time.Millisecond, 10 * time.Millisecond
	var polls chan *consumer.Poll
	send := func(e events.Event, times int) {
		p := &consumer.Poll{}
		for range times {
			p.Deliveries = append(p.Deliveries, consumer.Delivery{Event: e})
		}
		polls <- p
	}
	for name, c := range map[string]struct {
		then   func(*Runtime)
		size   int
		waited time.Duration
	}{
		"another request": {func(*Runtime) { send(&events.BookingRequested{}, 1) }, 2, linger},
		"a step":          {func(*Runtime) { send(&events.SlotReserved{}, 1) }, 2, later},
		"a call":          {func(rt *Runtime) { rt.calls <- input{message: &Command{}} }, 2, later},
		"a full batch":    {func(*Runtime) { send(&events.BookingRequested{}, maxBatch) }, maxBatch + 1, later},
	} {
		synctest.Test(t, func(t *testing.T) {
			rt, start := &Runtime{calls: make(chan input, 1)}, time.Now()
			polls = make(chan *consumer.Poll, 1)
			rt.stepOf = map[*events.Type]Step{(&events.BookingRequested{}).Type(): {MayWait: true}}
			send(&events.BookingRequested{}, 1)
			time.AfterFunc(later, func() { c.then(rt) })
			if batch, _ := rt.nextBatch(t.Context(), polls, lastBatch{1, start.Add(-time.Second), start}); len(batch) != c.size || time.Since(start) != c.waited {
				t.Errorf("a request and %s: got %d after %s, want %d after %s", name, len(batch), time.Since(start), c.size, c.waited)
			}
		})
	}
	if waves := (Step{InWaves: true}); (lastBatch{size: 1}).mayWait(waves) || !(lastBatch{size: 2}).mayWait(waves) {
		t.Error("requests should wait for a wave after two, and not after one")
	}
}
