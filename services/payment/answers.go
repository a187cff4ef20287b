package payment

import (
	"cmp"
	"time"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/saga"
)

// Outcome is what the gateway shows after a call. After a refusal or a 500 it is read afresh.
// A timeout, a 409, a 429 or an outage gives no outcome: the call is repeated.
type Outcome struct {
	Intent  Intent      // zero if there is none, and for a refund's calls
	Refund  RefundState // zero if the gateway has none that stands, and none from this call
	Refusal string      // why the call was refused. It is empty after a 500, which leaves that open.
}

// Intent is a Stripe PaymentIntent.
type Intent struct {
	ID                        string
	Status                    IntentStatus
	ClientSecret, RedirectURL string
	Decline                   string // in words
}

// IntentStatus is Stripe's status of an intent.
type IntentStatus string

// The statuses of an Intent.
const (
	IntentUnconfirmed IntentStatus = "requires_confirmation"
	IntentChallenged  IntentStatus = "requires_action"
	IntentProcessing  IntentStatus = "processing"
	IntentDeclined    IntentStatus = "requires_payment_method"
	IntentHeld        IntentStatus = "requires_capture"
	IntentCaptured    IntentStatus = "succeeded"
	IntentCancelled   IntentStatus = "canceled" // or lapsed
)

// RefundState is a Stripe Refund.
type RefundState struct {
	ID      string
	Status  RefundStatus
	Key     string // of the call that made it
	Failure string // in words
}

// RefundStatus is how a refund stands. One that has succeeded may still fail.
type RefundStatus string

// The statuses of a RefundState.
const (
	RefundPending   RefundStatus = "pending"
	RefundSucceeded RefundStatus = "succeeded"
	RefundFailed    RefundStatus = "failed"
)

// The reasons of CaptureFailed and RefundFailed.
const (
	ReasonLapsed         = "AUTHORIZATION_LAPSED"
	ReasonCaptureRefused = "CAPTURE_REFUSED"
	ReasonRefundRefused  = "REFUND_REFUSED"
	ReasonRefundFailed   = "REFUND_FAILED"
	ReasonRefundUnknown  = "REFUND_UNKNOWN"
)

// refundWatch is how long a bank may take to send a refund back.
const refundWatch = 30 * 24 * time.Hour

// Answer is the command that gives a call's outcome. It is ignored unless the payment still waits for it.
type Answer struct {
	saga.Command
	Call    Call
	Outcome Outcome
}

func answer(s *State, c *Answer, now time.Time) (emitted []events.Event) {
	p := s.Payments[c.BookingID]
	operation := p.next()
	if operation == "" || c.Call.Key != p.key(operation) {
		return nil
	}
	p.Sent = ""
	switch operation {
	case Create:
		p.afterCreate(c.Outcome)
	case Confirm, PollIntent:
		emitted = p.afterConfirm(c.Outcome, now)
	case Capture:
		emitted = p.afterCapture(c.Outcome)
	case Void:
		emitted = p.afterVoid(c.Outcome)
	case Refund, PollRefund:
		emitted = p.afterRefund(c.Outcome, now)
	}
	emitted = append(emitted, p.skipGateway()...)
	s.Payments[c.BookingID] = p
	return emitted
}

// Notice is the command that gives what a webhook shows of an intent or a refund. It may be out of date.
type Notice struct {
	saga.Command
	Outcome Outcome
}

func notice(p *Payment, c *Notice, now time.Time) []events.Event {
	intent, refund := c.Outcome.Intent, c.Outcome.Refund
	switch {
	case p.next() == PollIntent && intent.ID == p.IntentID && intent.Status != IntentChallenged:
		return p.afterConfirm(c.Outcome, now)
	case refund.ID != "" && refund.ID == p.RefundID, refund.Key == p.key(Refund):
		p.Sent = "" // the webhook may be ahead of the answer
		return p.afterRefund(c.Outcome, now)
	}
	return nil
}

func (p *Payment) afterCreate(o Outcome) {
	switch {
	case o.Intent.ID != "":
		p.IntentID = o.Intent.ID
	case o.Refusal != "":
		p.decline(o.Refusal)
	default:
		p.SpentKeys++ // an intent that the 500 made is never confirmed
	}
}

func (p *Payment) afterConfirm(o Outcome, now time.Time) []events.Event {
	switch o.Intent.Status {
	case IntentHeld, IntentCaptured:
		return p.done(Confirm)
	case IntentChallenged, IntentProcessing:
		p.WatchedSince = cmp.Or(p.WatchedSince, &now)
		if o.Intent.Status == IntentChallenged && p.ClientSecret == "" && !p.Want.undoes() {
			p.ClientSecret, p.RedirectURL = o.Intent.ClientSecret, o.Intent.RedirectURL
			return saga.Emit(&events.PaymentActionRequired{Facts: *p.Facts, PaymentID: p.IntentID})
		}
	case IntentDeclined, IntentCancelled:
		p.decline(cmp.Or(o.Intent.Decline, o.Refusal, "the payment was cancelled at the gateway"))
	default:
		if o.Refusal != "" {
			p.decline(o.Refusal)
		} else {
			p.SpentKeys++
		}
	}
	return nil
}

// decline fails the payment once its intent is void. Until then, whoever has the client secret could try another card.
func (p *Payment) decline(words string) {
	p.Cause = events.Cause{Reason: events.PaymentDeclined, Detail: words}
	p.WatchedSince, p.ClientSecret, p.RedirectURL = nil, "", ""
	p.undo(100)
}

func (p *Payment) afterCapture(o Outcome) []events.Event {
	switch {
	case o.Intent.Status == IntentCaptured:
		return p.done(Capture)
	case o.Intent.Status == IntentCancelled:
		return p.pause(Capture, ReasonLapsed, "the authorization lapsed or was cancelled before the capture")
	case o.Refusal != "" && o.Intent.Status != IntentProcessing:
		return p.pause(Capture, ReasonCaptureRefused, o.Refusal)
	}
	p.SpentKeys++
	return nil
}

func (p *Payment) afterVoid(o Outcome) []events.Event {
	switch o.Intent.Status {
	case IntentCancelled:
		return p.done(Void)
	case IntentCaptured:
		return p.done(Capture)
	}
	p.SpentKeys++ // at worst the hold lapses, and that is an answer too
	return nil
}

func (p *Payment) afterRefund(o Outcome, now time.Time) (emitted []events.Event) {
	switch {
	case o.Refund.Status == RefundFailed:
		return p.pause(Refund, ReasonRefundFailed, o.Refund.Failure)
	case o.Refund.ID != "":
		if p.Status == Refunded {
			if p.WatchedSince != nil && now.Sub(*p.WatchedSince) > refundWatch {
				p.WatchedSince = nil
			}
			return nil
		}
		if o.Refund.Status == RefundSucceeded {
			emitted = p.done(Refund)
		}
		p.RefundID, p.WatchedSince = o.Refund.ID, cmp.Or(p.WatchedSince, &now)
		return emitted
	case o.Refusal != "":
		return p.pause(Refund, ReasonRefundRefused, o.Refusal)
	case p.RefundDue <= p.Captured-p.RefundDue:
		// Stripe may yet finish what failed with a 500, and the charge has room for this refund twice.
		return p.pause(Refund, ReasonRefundUnknown, "the gateway failed and shows no refund, but may still make it")
	}
	p.SpentKeys++
	return nil
}

// pause leaves a failed step to an operator.
func (p *Payment) pause(step Operation, reason, words string) []events.Event {
	p.Paused, p.Cause = step, events.Cause{Reason: reason, Detail: words}
	p.Attempt++
	p.SpentKeys++
	if step == Capture {
		return saga.Emit(&events.CaptureFailed{Facts: *p.Facts, Cause: p.Cause, PaymentID: p.IntentID, Attempt: p.Attempt})
	}
	p.Status, p.Refunded, p.RefundID, p.WatchedSince = Captured, 0, "", nil
	return saga.Emit(&events.RefundFailed{Facts: *p.Facts, Cause: p.Cause, PaymentID: p.IntentID, Attempt: p.Attempt})
}
