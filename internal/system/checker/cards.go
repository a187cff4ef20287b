package checker

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/saga"
	"github.com/pavane-saga/pavane/services/payment"
)

// cardNode is the payment service together with its jobs and the gateway that they call.
type cardNode struct {
	node[payment.State]
	mishaps int
	outside Outside
	desks   map[uuid.UUID]desk
	offered []option // what can happen next
}

func newCardNode(service Node, mishaps int, outside Outside) cardNode {
	return cardNode{node: service.(node[payment.State]), mishaps: mishaps, outside: outside, desks: map[uuid.UUID]desk{}}
}

// desk is all that surrounds one payment's row.
type desk struct {
	Card card
	// A job that is polling may sleep for days, so no other call may wait for it.
	JobAwake, JobPolling bool
	Refreshed            bool
	Fault                string // what the last message should not have done
	// The last failure that was announced, until the operator has dealt with it.
	Failed  payment.Operation
	Attempt int
}

// cardBooks is a booking's card by the gateway's books, over all its intents, with what operators did by hand.
type cardBooks struct {
	Charged, Refunded, Disputed int64

	Touched    bool // there is an intent
	WasHeld    bool
	Open       bool // an intent holds money, or could come to
	Challenged bool
	ByHand     bool // it was captured in the dashboard
	Waiting    bool // payment waits for an operator, for the end of a dispute, or to read the gateway after a recall
}

func (b cardBooks) kept() int64 { return b.Charged - b.Refunded - b.Disputed }

// cardBooks leaves out, until the world is at rest, what a bank or the dashboard has done and payment cannot know yet.
func (s Shop) cardBooks(id uuid.UUID, resting bool) cardBooks {
	c, p := s.desks[id].Card, s.Payment.Payments[id]
	if !resting {
		c.Refunds, c.Disputes = c.refundsKnownTo(p), p.Disputes
	}
	return cardBooks{
		Charged: c.charged(), Refunded: c.refunded(), Disputed: c.disputed(),
		Touched: c.Intent != "" || c.WasHeld, WasHeld: c.WasHeld, Open: c.LeftOpen || c.isOpenFor(p),
		Challenged: c.Intent == payment.IntentChallenged, ByHand: c.CapturedOutside,
		Waiting: p.Paused != "" || p.Stale && !resting || c.lastDispute().Status == events.DisputeOpen,
	}
}

func (c *card) refundsKnownTo(p payment.Payment) (known []payment.RefundState) {
	for _, refund := range c.Refunds {
		if refund.Status = refundIn(p.Refunds, refund.ID).Status; refund.Status != "" {
			known = append(known, refund)
		}
	}
	return known
}

// isOpenFor leaves out an intent whose id payment never learnt, since nobody can confirm it. It also leaves out
// one whose id was lost with the rows before any event had it: that is never captured, and the audit finds it.
func (c *card) isOpenFor(p payment.Payment) bool {
	return c.isOpen() && (p.IntentID != "" || c.Intent != payment.IntentUnconfirmed && !c.Forgot)
}

// happening is a message that stands for something that a job or the gateway does.
type happening struct {
	saga.Command
	What string
	Due  bool
}

// option is a happening and how it plays out, on a copy of the node.
type option struct {
	happening
	play func(cardNode, *desk) []events.Event
}

func (n cardNode) copied() Node {
	n.state, n.desks = clone(n.state), maps.Clone(n.desks)
	return n
}

func (n cardNode) describe() string { return n.node.describe() + Describe(n.desks) }

func (n cardNode) placeIn(shop *Shop) { shop.Payment, shop.desks = n.state, n.desks }

func (n cardNode) Apply(m saga.Message, now time.Time) (emitted []events.Event) {
	id := m.Head().BookingID
	before := n.state.Payments[id]
	d, known := n.desks[id]
	if !known {
		d.Card.Mishaps = n.mishaps
	}
	if h, ok := m.(*happening); ok {
		for _, o := range n.offered {
			if o.happening == *h {
				emitted = o.play(n, &d)
			}
		}
	} else {
		emitted = n.node.Apply(m, now)
	}
	after, exists := n.state.Payments[id]
	if exists && after.Status == "" {
		panic("a row is stored for a payment that nobody has asked for")
	}
	d.Fault = cmp.Or(d.Fault, paymentStep{m, before, after, emitted, len(n.state.Jobs) > 0}.fault())
	d.JobAwake, n.state.Jobs = d.JobAwake || len(n.state.Jobs) > 0, nil
	if exists {
		d.Card.followBooking(m, before, after)
		d.followOperator(m, before, emitted)
		n.desks[id] = d
	}
	return emitted
}

// followBooking notes what booking has granted, and gives a new payment an intent of its own.
func (c *card) followBooking(m saga.Message, before, after payment.Payment) {
	if number := after.Facts.PaymentNumber; number != c.Number {
		c.LeftOpen = c.LeftOpen || c.isOpenFor(before) || c.Captured > 0
		c.Number, c.Intent, c.Unfinished, c.Sent = number, "", request{}, nil
	}
	c.Amount = after.Amount
	if change, ok := m.(events.Change); ok {
		facts := change.Revised()
		c.Due = max(c.Due, events.Refunded(facts.Order()))
	}
	switch e := m.(type) {
	case *events.BookingFailed:
		c.Due = c.Amount
	case *events.BookingCancelled:
		if !e.WasConfirmed {
			c.Due = c.Amount
		}
	}
}

// followOperator has the operator do what the manual asks: make sure that the failed call
// cannot go through any more, and for "settled", do by hand as much of the step as the gateway does not show done.
func (d *desk) followOperator(m saga.Message, p payment.Payment, emitted []events.Event) {
	if e, ok := m.(*events.ReviewResolved); ok && e.Attempt == d.Attempt && d.Failed != "" {
		switch c := &d.Card; {
		case e.Action != events.ActionSettled || p.Paused == "": // a dispute has paid it
		case d.Failed == payment.Refund:
			c.RefundedByHand += c.leftToPay(p)
		case c.Intent == payment.IntentHeld:
			c.Intent, c.Captured = payment.IntentCaptured, c.Amount
		case c.Intent != payment.IntentCaptured:
			c.ChargedByHand = c.Amount
		}
		d.Failed, d.Card.Unfinished = "", request{}
	}
	for _, e := range emitted {
		switch e := e.(type) {
		case *events.CaptureFailed:
			d.Failed, d.Attempt = payment.Capture, e.Attempt
		case *events.RefundFailed:
			d.Failed, d.Attempt = payment.Refund, e.Attempt
		}
	}
}

func (c *card) leftToPay(p payment.Payment) int64 {
	unpaid, owed := p.Unpaid, c.Due-c.givenBack()
	if unpaid == 0 && p.Report == 0 { // the first release had one refund, and named no amount
		unpaid = p.RefundDue
	}
	for _, refund := range c.Refunds {
		if refund.Status != payment.RefundFailed && refundIn(p.Refunds, refund.ID).ID == "" {
			unpaid -= refund.Amount
		}
	}
	if c.lastDispute().Status == events.DisputeLost {
		owed -= c.disputed()
	}
	return max(0, min(unpaid, owed))
}

// strayNotices reach the payment, but are about an intent that is not its own.
var strayNotices = []payment.Outcome{
	{Intent: payment.Intent{ID: "pi_other", Status: payment.IntentHeld}},
	{Intent: payment.Intent{ID: "pi_other"}, Refunds: []payment.RefundState{{ID: "re_other", Amount: 1, Status: payment.RefundSucceeded}}},
}

func (n cardNode) options(id uuid.UUID) (options []option) {
	d, p, head := n.desks[id], n.state.Payments[id], saga.Command{BookingID: id}
	add := func(what string, due bool, play func(cardNode, *desk) []events.Event) {
		options = append(options, option{happening{head, what, due}, play})
	}
	next := p.Next()
	if d.JobAwake || d.JobPolling && next.Operation.Polls() {
		add(fmt.Sprintf("the job's attempt (%s)", next.Operation), true, func(n cardNode, d *desk) []events.Event { return n.attempt(head, d, Start) })
	}
	if n.outside.Overdue && d.JobAwake && p.ExpiresAt != nil {
		add("the job's attempt at the deadline", false, func(n cardNode, d *desk) []events.Event {
			sent := len(d.Card.Sent)
			emitted := n.attempt(head, d, *p.ExpiresAt)
			if p.Sent == "" && len(d.Card.Sent) > sent && n.state.Payments[id].Next() == next && (next.Operation == payment.Create || next.Operation == payment.Confirm) {
				d.Fault = "a payment is started past its booking's deadline"
			}
			return emitted
		})
	}
	for _, t := range d.turns(p, n.outside) {
		add("the gateway's turn ("+t.what+")", t.due, func(_ cardNode, d *desk) []events.Event {
			if t.take(&d.Card); t.mishap {
				d.Card.Mishaps--
			}
			return nil
		})
	}
	for _, a := range d.Card.Answers {
		add("the answer to "+a.Call.Key+" "+summary(a.Outcome), true, func(n cardNode, d *desk) []events.Event { return n.answer(head, d, a, Start) })
	}
	notices := slices.Concat(d.Card.Notices, strayNotices)
	if n.outside.Refresh {
		notices = nil
	}
	if n.outside.Refresh && !d.Refreshed {
		add("an operator's refresh", true, func(n cardNode, d *desk) []events.Event {
			d.Refreshed = true
			return n.node.Apply(&payment.Refresh{Command: head}, Start)
		})
	}
	for _, shown := range notices {
		// Webhooks may not be set up, so only those are due that tell of what polling cannot find.
		unasked := len(shown.Disputes) > 0 || len(shown.Refunds) > 0 && shown.Refunds[0].Key == ""
		add("a webhook "+summary(shown), unasked, func(n cardNode, d *desk) []events.Event {
			emitted := n.node.Apply(&payment.Notice{Command: head, Outcome: shown}, Start)
			for _, refund := range shown.Refunds {
				heard := refundIn(n.state.Payments[id].Refunds, refund.ID).Status == payment.RefundFailed
				if refund.Status == payment.RefundFailed && shown.Intent.ID == p.IntentID && !p.Settling && !heard {
					d.Fault = "the webhook of a refund that failed is dropped"
				}
			}
			return emitted
		})
	}
	if p.Want == payment.WantFee { // an ending stays, whatever comes
		add("a stray BookingFailed", false, func(n cardNode, _ *desk) []events.Event {
			return n.node.Apply(&events.BookingFailed{Facts: *p.Facts, Created: true}, Start)
		})
	}
	if next.Operation == payment.PollCharge {
		add("a poll after a month", false, func(n cardNode, d *desk) []events.Event {
			emitted := n.answer(head, d, d.Card.polled(next, p), Start.AddDate(0, 0, 31))
			if n.state.Payments[id].WatchedSince == nil {
				d.Card.FinalRefunds = len(d.Card.Refunds)
			}
			return emitted
		})
	}
	return options
}

func summary(o payment.Outcome) string {
	words := []string{o.Intent.ID, string(o.Intent.Status), o.Refusal}
	for _, refund := range o.Refunds {
		words = append(words, refund.ID, string(refund.Status))
	}
	for _, dispute := range o.Disputes {
		words = append(words, dispute.ID, dispute.Status)
	}
	if o.Asked > 0 {
		words = append(words, fmt.Sprint("for ", o.Asked))
	}
	return "(" + strings.Join(strings.Fields(strings.Join(words, " ")), " ") + ")"
}

// turns are all that the gateway can do now, within its allowance of mishaps.
func (d *desk) turns(p payment.Payment, outside Outside) (turns []turn) {
	c := &d.Card
	all := c.drift(p)
	if !p.Settling && !d.Refreshed { // what is done while payment reads the gateway could not be told from the operator's own work
		all = append(all, c.meddling(outside)...)
	}
	for _, sent := range c.Sent {
		all = append(all, c.replies(sent)...)
	}
	if next := p.Next(); p.Sent != "" && c.hasAnswered(next) {
		again := c.replies(c.requestFor(next, p))
		smooth := again[min(2, len(again)-1)]
		all = append(all, turn{"it has forgotten the key of the repeated " + smooth.what, false, true, func(c *card) {
			c.Unfinished = request{} // a key lasts a day, and so at most does the doubt after a 500
			smooth.take(c)
		}})
	}
	for _, t := range all {
		if !t.mishap || c.Mishaps > 0 {
			turns = append(turns, t)
		}
	}
	return turns
}

func (c *card) requestFor(call payment.Call, p payment.Payment) request {
	if call.Operation == payment.Refund {
		return request{call, p.ToRefund(payment.Outcome{Refunds: c.Refunds})}
	}
	return request{Call: call}
}

func (c *card) polled(call payment.Call, p payment.Payment) answer {
	if len(p.Disputes) == 0 {
		return answer{call, payment.Outcome{Refunds: c.Refunds}}
	}
	return answer{call, payment.Outcome{Refunds: c.Refunds, Disputes: c.Disputes}}
}

// attempt is the job asking for its next call. What changes nothing at the gateway is answered at once.
// So is payment, for a poll of the charge: the webhooks already bring each of its older states late.
func (n cardNode) attempt(head saga.Command, d *desk, now time.Time) []events.Event {
	command := &payment.Attempt{Command: head}
	emitted := n.node.Apply(command, now)
	c, call := &d.Card, command.Call
	d.JobPolling = call.Operation.Polls()
	d.JobAwake = call.Operation != "" && !d.JobPolling
	switch r := c.requestFor(call, command.Payment); {
	case call.Operation == "":
	case call.Operation == payment.PollCharge:
		return n.answer(head, d, c.polled(call, command.Payment), Start)
	case call.Operation == payment.PollIntent:
		c.answer(r, "")
	case c.hasAnswered(call) || slices.ContainsFunc(c.Sent, func(sent request) bool { return sent.Key == call.Key }): // its key replays the answer
	case call.Operation == payment.Look || call.Operation == payment.Refund && r.Amount == 0:
		c.answer(r, "")
	default:
		c.Sent = with(c.Sent, r)
	}
	return emitted
}

func (n cardNode) answer(head saga.Command, d *desk, a answer, now time.Time) []events.Event {
	before := n.state.Payments[head.BookingID]
	emitted := n.node.Apply(&payment.Answer{Command: head, Call: a.Call, Outcome: a.Outcome}, now)
	d.JobAwake = d.JobAwake || !reflect.DeepEqual(n.state.Payments[head.BookingID], before) // the job that brought the answer goes on
	return emitted
}
