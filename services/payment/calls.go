package payment

import (
	"fmt"
	"time"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/saga"
)

// Operation is one kind of call to the gateway.
type Operation string

// The operations. Authorizing takes two, so that the card is touched only through an intent whose id is stored.
// An intent is charged once at most, however often a call is repeated and whichever keys Stripe has forgotten.
const (
	Create     Operation = "create" // an intent, which holds nothing yet
	Confirm    Operation = "confirm"
	Capture    Operation = "capture"
	Void       Operation = "void"
	Refund     Operation = "refund" // list the refunds, and then send what Payment.ToRefund leaves
	Look       Operation = "look"   // read the intent, its refunds and its disputes
	PollIntent Operation = "poll-intent"
	PollCharge Operation = "poll-charge" // read its refunds, and its disputes if it has any
)

// Polls reports whether the call may find nothing new, any number of times.
func (o Operation) Polls() bool   { return o == PollIntent || o == PollCharge }
func (o Operation) presses() bool { return o != "" && !o.Polls() }
func (o Operation) writes() bool  { return o.presses() && o != Look }

// Call is one call to the gateway. The zero value is none.
type Call struct {
	Operation Operation
	Key       string // for idempotency
}

// Next returns the call that the payment wants now.
func (p Payment) Next() Call {
	operation := p.next()
	if operation == "" {
		return Call{}
	}
	return Call{operation, p.key(operation)}
}

func (p *Payment) key(operation Operation) string {
	if number := p.Facts.PaymentNumber; number > 1 {
		return fmt.Sprintf("pavane-%s-%d-%s-%d", p.BookingID, number, operation, p.SpentKeys)
	}
	return fmt.Sprintf("pavane-%s-%s-%d", p.BookingID, operation, p.SpentKeys)
}

func (p *Payment) next() Operation {
	uncaptured, watched := p.Status == Initiated || p.Status == Authorized, p.WatchedSince != nil
	switch {
	case p.Sent != "":
		return p.Sent
	case p.Stale:
		return Look
	case p.Paused != "":
		return ""
	case uncaptured && p.Want == WantNoCharge, p.Status == Initiated && (p.Want == WantFee || p.Reason != ""):
		return Void
	case p.Status == Initiated && p.IntentID == "":
		return Create
	case p.Status == Initiated && watched:
		return PollIntent
	case p.Status == Initiated:
		return Confirm
	case p.Status == Authorized && p.Want != WantAuthorization:
		return Capture
	case p.sendable() > 0:
		return Refund
	case watched:
		return PollCharge
	}
	return ""
}

// Attempt is the command that records the next call before it is sent.
// The payment then wants that call, and no other, until an Answer to it.
type Attempt struct {
	saga.Command

	Call    Call
	Payment Payment // as it stands afterwards
}

const overdue = "the gateway could not take the payment before the booking's deadline"

func attempt(s *State, c *Attempt, now time.Time) (emitted []events.Event) {
	p, found := s.Payments[c.BookingID]
	if !found {
		return nil
	}
	if p = p.withBooks(); p.isOverdue(now) {
		p.Sent = ""
		p.fail(events.Cause{Reason: events.PaymentUnavailable, Detail: overdue})
		emitted = p.conclude()
	}
	if c.Call = p.Next(); c.Call.Operation.writes() {
		p.Sent = c.Call.Operation
	}
	s.Payments[c.BookingID], c.Payment = p, p
	return emitted
}

// isOverdue holds only while the card cannot have been touched. An intent whose Create is given up is never confirmed.
func (p *Payment) isOverdue(now time.Time) bool {
	untouched := p.next() == Create || p.next() == Confirm && p.Sent == ""
	return untouched && p.ExpiresAt != nil && !now.Before(*p.ExpiresAt)
}
