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
	Refund     Operation = "refund"
	PollIntent Operation = "poll-intent"
	PollRefund Operation = "poll-refund"
)

func (o Operation) polls() bool  { return o == PollIntent || o == PollRefund }
func (o Operation) writes() bool { return o != "" && !o.polls() }

// Call is one call to the gateway. The zero value is none.
type Call struct {
	Operation Operation
	Key       string // for idempotency
	// LookFirst is set on a Refund that an earlier call may have made already, perhaps under a key
	// that Stripe has forgotten. If the intent has that refund, it is the outcome, and nothing is sent.
	LookFirst bool
}

// Next returns the call that the payment wants now. A poll may find nothing new, any number of times.
func (p Payment) Next() Call {
	operation := p.next()
	if operation == "" {
		return Call{}
	}
	return Call{operation, p.key(operation), operation == Refund && (p.Sent == Refund || p.SpentKeys > 0)}
}

func (p *Payment) key(operation Operation) string {
	return fmt.Sprintf("pavane-%s-%s-%d", p.BookingID, operation, p.SpentKeys)
}

func (p *Payment) next() Operation {
	uncaptured, watched := p.Status == Initiated || p.Status == Authorized, p.WatchedSince != nil
	switch {
	case p.Sent != "" || p.Paused != "":
		return p.Sent
	case uncaptured && p.Want == WantNoCharge, p.Status == Initiated && p.Want == WantFee:
		return Void
	case p.Status == Initiated && p.IntentID == "":
		return Create
	case p.Status == Initiated && watched:
		return PollIntent
	case p.Status == Initiated:
		return Confirm
	case p.Status == Authorized && p.Want != WantAuthorization:
		return Capture
	case watched:
		return PollRefund
	case p.Status == Captured && p.Want.undoes():
		return Refund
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

func attempt(s *State, c *Attempt, _ time.Time) []events.Event {
	p := s.Payments[c.BookingID]
	if c.Call = p.Next(); c.Call.Operation.writes() {
		p.Sent = c.Call.Operation
		s.Payments[c.BookingID] = p
	}
	c.Payment = p
	return nil
}
