package payment

import (
	"slices"
	"time"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/internal/base/money"
	"github.com/pavane-saga/pavane/saga"
)

// The reasons of CaptureFailed and RefundFailed.
const (
	ReasonLapsed         = "AUTHORIZATION_LAPSED"
	ReasonCaptureRefused = "CAPTURE_REFUSED"
	ReasonRefundRefused  = "REFUND_REFUSED"
	ReasonRefundFailed   = "REFUND_FAILED"
	ReasonRefundUnknown  = "REFUND_UNKNOWN"
)

// lastAttempt is the number of the latest review. Failures and disputes share the numbers.
func (p *Payment) lastAttempt() int {
	last := p.Attempt
	for _, dispute := range p.Disputes {
		last = max(last, dispute.Attempt)
	}
	return last
}

func (p *Payment) pause(step Operation, reason, words string) {
	p.Review = Review{Paused: step, Attempt: p.lastAttempt() + 1, Cause: events.Cause{Reason: reason, Detail: words}}
}

func (p *Payment) pauseCapture(reason, words string) []events.Event {
	p.pause(Capture, reason, words)
	p.SpentKeys++
	return saga.Emit(&events.CaptureFailed{Facts: *p.Facts, Cause: p.Cause, PaymentID: p.IntentID, Attempt: p.Attempt})
}

const isUnpaid = " is unpaid: "

// pauseRefund names the amount, because that is what "settled" will stand for.
func (p *Payment) pauseRefund(unpaid int64, reason, words string) []events.Event {
	p.pause(Refund, reason, words)
	p.Status, p.Unpaid, p.Unreported = Captured, unpaid, true
	p.Report++
	cause := events.Cause{Reason: reason, Detail: money.Format(unpaid, p.Facts.Currency) + isUnpaid + words}
	return saga.Emit(&events.RefundFailed{
		Facts: *p.Facts, Cause: cause, PaymentID: p.IntentID, Attempt: p.Attempt,
		Refund: p.Refunded, Settled: p.Settled, Unpaid: unpaid, Report: p.Report,
	})
}

// reviewReturned opens a review for the refunds that came back, if they are still owed.
func (p *Payment) reviewReturned() []events.Event {
	if p.Paused != "" {
		return nil
	}
	unpaid := min(p.Returned, p.owed())
	if p.Returned = 0; unpaid == 0 {
		return nil
	}
	failed := slices.IndexFunc(p.Refunds, func(r RefundState) bool { return r.Status == RefundFailed })
	return p.pauseRefund(unpaid, ReasonRefundFailed, p.Refunds[failed].Failure)
}

// reopenReview raises a failed refund again when the review of a dispute, which took its place at booking, has closed.
// With no such refund, nothing is unpaid.
func (p *Payment) reopenReview() []events.Event {
	if p.lastAttempt() == p.Attempt {
		return nil
	}
	if unpaid := min(p.Unpaid, p.owed()); unpaid > 0 {
		return p.pauseRefund(unpaid, p.Reason, p.Detail)
	}
	p.endReview()
	return nil
}

func resume(p *Payment, e *events.ReviewResolved, _ time.Time) []events.Event {
	switch {
	case p.Paused == "" || p.Settling:
	case e.Attempt != p.Attempt:
		if e.Attempt == p.lastAttempt() {
			return p.reopenReview()
		}
	case e.Action == events.ActionRetry:
		p.endReview()
	case e.Action == events.ActionSettled:
		p.lookAgain()
		p.Settling = true
	}
	return nil
}

// settle counts a step as done by hand only as far as the gateway does not show it done.
func (p *Payment) settle(shown Intent) []events.Event {
	step, unpaid := p.Paused, min(p.Unpaid, p.owed())
	p.endReview()
	switch {
	case step == Refund:
		p.Settled += unpaid
		return nil
	case shown.Status == IntentCaptured:
		return p.captured(shown.Captured)
	}
	p.CapturedByHand = true
	return p.captured(p.Amount)
}

func (p *Payment) endReview() { p.Review = Review{Attempt: p.Attempt} }
