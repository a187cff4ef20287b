package saga

import (
	"context"
	"time"

	"github.com/pavane-saga/pavane/saga/internal/consumer"
)

// Each batch has a fixed cost, so events that may wait linger, to share one.
const (
	lingerFactor = 10 // times the last batch's duration, so that the pace suits the machine
	maxLinger    = 40 * time.Millisecond
)

// lastBatch is what decides how long events linger after it.
type lastBatch struct {
	size         int
	began, ended time.Time
}

func (b lastBatch) lingerUntil() time.Time {
	return b.ended.Add(min(lingerFactor*b.ended.Sub(b.began), maxLinger))
}

// mayWait keeps a lone booking from waiting on its way to an outcome.
func (b lastBatch) mayWait(step Step) bool { return step.MayWait || step.InWaves && b.size > 1 }

// nextBatch takes whatever is waiting. If all of it may wait, it goes on taking for a while.
func (rt *Runtime) nextBatch(ctx context.Context, polled <-chan *consumer.Poll, last lastBatch) (batch []input, polls []*consumer.Poll) {
	lingerUntil := last.lingerUntil()
	var lingered <-chan time.Time
	for ready := false; len(batch) < maxBatch && (!ready || len(rt.calls)+len(polled) > 0); {
		select {
		case call := <-rt.calls:
			batch, ready = append(batch, call), true
		case p := <-polled:
			polls, ready = append(polls, p), ready || !time.Now().Before(lingerUntil)
			for _, d := range p.Deliveries {
				batch, ready = append(batch, input{message: d.Event, record: d.Record}), ready || !last.mayWait(rt.stepOf[d.Event.Type()])
			}
			if !ready && lingered == nil {
				lingered = time.After(time.Until(lingerUntil))
			}
		case <-lingered:
			ready = true
		case <-ctx.Done():
			return batch, polls
		}
	}
	return batch, polls
}
