package payment

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/google/uuid"
	"github.com/riverqueue/river"

	"github.com/pavane-saga/pavane/saga"
)

// Job makes a payment's calls until it wants no more. Two for one payment do no harm.
type Job struct {
	BookingID uuid.UUID `json:"bookingId"`
}

// Kind implements saga.Job.
func (Job) Kind() string { return "payment" }

// RunAgainAfter implements saga.Overlapper. It matches how soon a dead replica's partitions move.
func (Job) RunAgainAfter() time.Duration { return 8 * time.Second }

type worker struct {
	river.WorkerDefaults[Job]
	rt      *saga.Runtime
	gateway gateway
	poll    time.Duration
}

// Work snoozes where it could fail, because River gives up on a job that fails too often.
func (w *worker) Work(ctx context.Context, job *river.Job[Job]) error {
	p, err := w.advance(ctx, saga.Command{BookingID: job.Args.BookingID})
	switch {
	case err != nil:
		w.rt.Log.Warn("cannot move a payment on; will retry", "booking", job.Args.BookingID, "error", err)
		pause := min(max(time.Since(job.CreatedAt)/4, 500*time.Millisecond), 30*time.Second)
		return river.JobSnooze(pause/2 + rand.N(pause/2))
	case p.next().polls():
		return river.JobSnooze(pollPause(p.Status, time.Since(*p.WatchedSince), w.poll))
	}
	return nil
}

// advance makes calls until the payment wants none, or only a poll.
func (w *worker) advance(ctx context.Context, command saga.Command) (Payment, error) {
	current := &Attempt{Command: command}
	if err := w.rt.Call(ctx, current); err != nil {
		return Payment{}, err
	}
	for current.Call.Operation != "" {
		_, span := w.rt.Span(ctx, command.BookingID, "gateway "+string(current.Call.Operation))
		outcome, err := w.gateway.send(ctx, current.Call, &current.Payment)
		span.End(err)
		if err != nil {
			return Payment{}, err
		}
		next := &Attempt{Command: command}
		if err := w.rt.Call(ctx, &Answer{command, current.Call, outcome}, next); err != nil {
			return Payment{}, err
		}
		switch next.Call.Operation {
		case PollIntent, PollRefund:
			return next.Payment, nil
		case current.Call.Operation:
			return Payment{}, fmt.Errorf("the gateway did not %s it: %s", next.Call.Operation, cmp.Or(outcome.Refusal, "it failed, or is not done yet"))
		}
		current = next
	}
	return current.Payment, nil
}

// pollPause grows with the wait so far. A refund that has succeeded seldom changes, so it is looked at least.
func pollPause(status Status, waited, shortest time.Duration) time.Duration {
	switch status {
	case Initiated:
		return max(shortest, min(waited/10, time.Minute))
	case Refunded:
		return max(12*shortest, min(3*waited, 72*time.Hour))
	}
	return max(shortest, min(waited/2, time.Hour))
}
