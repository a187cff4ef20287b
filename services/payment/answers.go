package payment

import (
	"cmp"
	"slices"
	"time"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/saga"
)

// Answer is the command that gives a call's outcome. It is ignored unless the payment still waits for it.
type Answer struct {
	saga.Command
	Call    Call
	Outcome Outcome
}

func answer(s *State, c *Answer, now time.Time) (emitted []events.Event) {
	p := s.Payments[c.BookingID].withBooks()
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
	case Refund:
		emitted = p.afterRefund(c.Outcome, now)
	case PollCharge:
		p.afterPoll(c.Outcome, now)
	case Look:
		emitted = p.afterLook(c.Outcome, now)
	}
	emitted = append(emitted, p.conclude()...)
	s.Payments[c.BookingID] = p
	return emitted
}

// Notice is the command that gives what a webhook shows of an intent, or of a refund or a dispute and its intent's id.
// It may be out of date.
type Notice struct {
	saga.Command
	Outcome Outcome
}

func notice(p *Payment, c *Notice, now time.Time) []events.Event {
	switch shown := c.Outcome; {
	case shown.Intent.ID != p.IntentID:
	case p.Settling && len(shown.Refunds) > 0 && shown.Refunds[0].Key != "": // the operator has seen how it stands, and so will the look
	case shown.Intent.Status == "":
		known := len(p.Refunds)
		// A refund by hand, or a late one, may stand in for one whose failure is unheard, and booking could not take the sum back.
		if p.learn(shown, now); len(p.Refunds) > known && shown.Refunds[0].Key != p.key(Refund) {
			p.lookAgain()
		}
	case p.next() == PollIntent && shown.Intent.Status != IntentChallenged:
		return p.afterConfirm(shown, now)
	}
	return nil
}

func (p *Payment) afterCreate(o Outcome) {
	switch {
	case o.Intent.ID != "":
		p.IntentID = o.Intent.ID
	case o.Refusal != "":
		p.fail(o.cause())
	default:
		p.SpentKeys++ // an intent that the 500 made is never confirmed
	}
}

// cause says why a card could not be authorized. A customer is not told what is wrong with the seller's account.
func (o Outcome) cause() events.Cause {
	if o.Unavailable {
		return events.Cause{Reason: events.PaymentUnavailable, Detail: "the seller cannot take this card payment now; the card is not at fault"}
	}
	return events.Cause{Reason: events.PaymentDeclined, Detail: cmp.Or(o.Intent.Decline, o.Refusal, "the payment was cancelled at the gateway")}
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
		p.fail(o.cause())
	default:
		if o.Refusal != "" {
			p.fail(o.cause())
		} else {
			p.SpentKeys++
		}
	}
	return nil
}

func (p *Payment) afterCapture(o Outcome) []events.Event {
	switch {
	case o.Intent.Status == IntentCaptured:
		return p.captured(o.Intent.Captured)
	case o.Intent.Status == IntentCancelled:
		return p.pauseCapture(ReasonLapsed, "the authorization lapsed or was cancelled before the capture")
	case o.Refusal != "" && o.Intent.Status != IntentProcessing:
		return p.pauseCapture(ReasonCaptureRefused, o.Refusal)
	}
	p.SpentKeys++
	return nil
}

func (p *Payment) captured(amount int64) []events.Event {
	p.Captured = amount
	return p.done(Capture)
}

func (p *Payment) afterVoid(o Outcome) []events.Event {
	switch o.Intent.Status {
	case IntentCancelled:
		return p.done(Void)
	case IntentCaptured: // in the dashboard
		if p.Cause = (events.Cause{}); p.Want.undoes() {
			return p.captured(o.Intent.Captured)
		}
		p.SpentKeys++
		return p.done(Confirm)
	}
	p.SpentKeys++ // at worst the hold lapses, and that is an answer too
	return nil
}

func (p *Payment) afterRefund(o Outcome, now time.Time) []events.Event {
	made := p.madeByCall(o)
	p.learn(o, now)
	p.SpentKeys++
	refused, inDoubt := min(o.Asked, p.sendable()), min(o.Asked, p.unrefunded()-p.Returned)
	switch {
	case made:
	case o.Refusal != "" && refused > 0:
		return p.pauseRefund(refused, ReasonRefundRefused, o.Refusal)
	case o.Refusal == "" && inDoubt > 0 && 2*o.Asked <= p.refundable():
		// Stripe may yet finish what failed with a 500, and the charge has room for this refund twice.
		// A dispute does not end that doubt, since it may have been won already.
		return p.pauseRefund(inDoubt, ReasonRefundUnknown, "the gateway failed and shows no refund, but may still make it")
	}
	return nil
}

func (p *Payment) madeByCall(o Outcome) bool {
	key := p.key(Refund)
	return slices.ContainsFunc(o.Refunds, func(r RefundState) bool { return r.Key == key })
}

// refundWatch is how long a bank may take to send a refund back.
const refundWatch = 30 * 24 * time.Hour

func (p *Payment) afterPoll(o Outcome, now time.Time) {
	p.learn(o, now)
	if !p.awaitsGateway() && now.Sub(*p.WatchedSince) > refundWatch {
		p.WatchedSince = nil
	}
}

func (p *Payment) afterLook(o Outcome, now time.Time) []events.Event {
	p.learn(o, now)
	p.Stale = false
	p.SpentKeys++
	if p.Settling {
		return p.settle(o.Intent)
	}
	if p.Status.charged() && o.Intent.Status == IntentCaptured { // a recalled payment may have had to assume it
		p.Unreported = p.Unreported || o.Intent.Captured != p.Captured
		p.Captured, p.CapturedByHand = o.Intent.Captured, false
	}
	return nil
}
