package checker

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/services/payment"
)

// card is what the gateway has for one booking. It is the only part of a world that is a model and not the real code.
type card struct {
	Amount  int64
	Due     int64 // the most that booking has granted, or that was given back outside
	Mishaps int   // how many more times anything may go other than smoothly

	Number   int // of the payment that Intent belongs to
	Intent   payment.IntentStatus
	LeftOpen bool // the intent of an earlier payment was never voided
	Forgot   bool // payment's rows have gone back
	Upgraded bool // its row was written by the first release
	WasHeld  bool
	Captured int64

	Refunds      []payment.RefundState
	FinalRefunds int // so many of the first can no longer come back
	Disputes     []payment.DisputeState
	Unfinished   request // it failed with a 500, and may yet take effect
	Overpaid     bool    // a refund of payment's went past what was due

	CapturedOutside, RefundedOutside bool  // in the dashboard, unasked
	ChargedByHand, RefundedByHand    int64 // by an operator, without the gateway

	// Answers and webhooks, like events, are never used up.
	Sent    []request
	Answers []answer
	Notices []payment.Outcome
}

// request is a call as it reaches the gateway.
type request struct {
	payment.Call
	Amount int64 // of a refund
}

type answer struct {
	Call    payment.Call
	Outcome payment.Outcome
}

// turn is one way in which the gateway may go on.
type turn struct {
	what   string
	due    bool
	mishap bool
	take   func(*card)
}

const refusal = "refused"

// replies are the ways in which the gateway may deal with a request.
func (c *card) replies(r request) []turn {
	reply := func(what string, mishap bool, refusal string, effect func(*card)) turn {
		return turn{fmt.Sprintf("%s: %s", r.Operation, what), !mishap, mishap, func(c *card) {
			effect(c)
			c.Sent = slices.DeleteFunc(slices.Clone(c.Sent), func(sent request) bool { return sent.Key == r.Key })
			c.answer(r, refusal)
		}}
	}
	nothing := func(*card) {}
	if r.Operation == payment.Look || r.Operation == payment.Refund && r.Amount == 0 {
		return []turn{reply("read", false, "", nothing)}
	}
	results := c.results(r)
	if results == nil {
		return []turn{reply("impossible", false, refusal, nothing)}
	}
	turns := []turn{reply("refused", true, refusal, nothing), reply("500", true, "", func(c *card) { c.Unfinished = r })}
	for _, result := range results {
		turns = append(turns, reply(result.what, result.mishap, "", result.take))
	}
	return turns
}

// results are what a request can do if it takes effect. The first is the smooth one.
func (c *card) results(r request) []turn {
	switch operation := r.Operation; {
	case operation == payment.Create && c.Intent == "":
		return intentBecomes(payment.IntentUnconfirmed)
	case operation == payment.Create: // payment stores one id, and no other intent is ever confirmed
		return []turn{{what: "another intent", take: func(*card) {}}}
	case operation == payment.Confirm && c.Intent == payment.IntentUnconfirmed:
		return intentBecomes(payment.IntentHeld, payment.IntentDeclined, payment.IntentChallenged, payment.IntentProcessing)
	case operation == payment.Capture && c.Intent == payment.IntentHeld:
		return intentBecomes(payment.IntentCaptured)
	case operation == payment.Void && c.isOpen():
		return intentBecomes(payment.IntentCancelled)
	case operation == payment.Refund && c.canRefund(r.Amount):
		return refundBecomes(c.newRefund(r), payment.RefundSucceeded, payment.RefundPending, payment.RefundFailed)
	}
	return nil
}

func (c *card) canRefund(amount int64) bool {
	return c.refundedAtGateway()+amount <= c.Captured && c.disputed() == 0
}

func (c *card) newRefund(r request) payment.RefundState {
	return payment.RefundState{ID: fmt.Sprint("re_", len(c.Refunds)), Amount: r.Amount, Key: r.Key}
}

// drift is what may happen at the gateway unasked.
func (c *card) drift(p payment.Payment) (turns []turn) {
	switch c.Intent {
	case payment.IntentChallenged, payment.IntentProcessing:
		turns = intentBecomes(payment.IntentHeld, payment.IntentDeclined)
		turns[0].due = c.Intent == payment.IntentProcessing // a customer may walk away
	case payment.IntentHeld:
		turns = intentBecomes(payment.IntentHeld, payment.IntentCancelled)[1:]
	}
	for _, refund := range c.Refunds[c.FinalRefunds:] {
		if p.Settling && refundIn(p.Refunds, refund.ID).ID == "" {
			continue // payment could not tell its failure from one that the operator saw, and made good
		}
		switch outcomes := refundBecomes(refund, payment.RefundSucceeded, payment.RefundFailed); refund.Status {
		case payment.RefundPending:
			outcomes[0].due = true
			turns = append(turns, outcomes...)
		case payment.RefundSucceeded:
			turns = append(turns, outcomes[1])
		}
	}
	if late := c.results(c.Unfinished); late != nil && c.Unfinished.Operation != payment.Create {
		turns = append(turns, turn{what: fmt.Sprintf("the %s that failed goes through", c.Unfinished.Operation), take: func(c *card) {
			late[0].take(c)
			c.Unfinished = request{}
		}})
	}
	return turns
}

// Outside is what may be done to a card payment without Pavane. A refund or a capture is made once at most.
type Outside struct {
	Refund  int64 // this much is refunded in the dashboard
	Capture int64 // this much is captured in the dashboard
	// Disputes is how often the whole charge may be disputed, each time once the last is won. A mishap may reverse a loss.
	Disputes int
	Refresh  bool // no webhook comes, and in the end an operator has payment read the gateway
	Overdue  bool // the gateway is out of reach until the booking's deadline has passed
}

// meddling is what others may do now. Nobody refunds between payment's look at the refunds and its own refund:
// the gateway has no way to make one depend on the other.
func (c *card) meddling(may Outside) (turns []turn) {
	add := func(what string, take func(*card)) { turns = append(turns, turn{what: what, take: take}) }
	if may.Capture > 0 && c.Intent == payment.IntentHeld {
		add("a capture in the dashboard", func(c *card) {
			c.Intent, c.Captured, c.CapturedOutside = payment.IntentCaptured, may.Capture, true
			c.Due = max(c.Due, c.givenBack())
		})
	}
	if may.Refund > 0 && !c.RefundedOutside && c.canRefund(may.Refund+c.RefundedByHand) && len(c.Sent) == 0 && c.Unfinished.Operation != payment.Refund {
		add("a refund in the dashboard", func(c *card) {
			refundBecomes(c.newRefund(request{Amount: may.Refund}), payment.RefundSucceeded)[0].take(c)
			c.RefundedOutside, c.Due = true, max(c.Due, c.givenBack())
		})
	}
	var next []string
	earlier, last := len(c.Disputes)-1, c.lastDispute().Status
	switch {
	case last == events.DisputeOpen:
		next = []string{events.DisputeWon, events.DisputeLost}
	case last == events.DisputeLost:
		next = []string{events.DisputeWon}
	case c.Captured > 0 && len(c.Disputes) < may.Disputes:
		next, earlier = []string{events.DisputeOpen}, len(c.Disputes)
	}
	for _, status := range next {
		turns = append(turns, turn{what: "dispute " + status, mishap: last == events.DisputeLost, take: func(c *card) {
			dispute := payment.DisputeState{ID: fmt.Sprint("dp_", earlier+1), Amount: c.Captured, Status: status}
			c.Disputes, c.Unfinished = append(slices.Clip(c.Disputes[:earlier]), dispute), request{}
			c.Notices = with(c.Notices, payment.Outcome{Intent: payment.Intent{ID: c.intent().ID}, Disputes: c.Disputes[earlier:]})
		}})
	}
	return turns
}

func intentBecomes(statuses ...payment.IntentStatus) (turns []turn) {
	for i, status := range statuses {
		turns = append(turns, turn{what: "intent " + string(status), mishap: i > 0, take: func(c *card) {
			c.Intent, c.WasHeld = status, c.WasHeld || status == payment.IntentHeld
			switch status {
			case payment.IntentCaptured:
				c.Captured = c.Amount
			case payment.IntentHeld, payment.IntentDeclined, payment.IntentCancelled:
				c.Notices = with(c.Notices, payment.Outcome{Intent: c.intent()})
			}
		}})
	}
	return turns
}

func refundBecomes(refund payment.RefundState, statuses ...payment.RefundStatus) (turns []turn) {
	for i, status := range statuses {
		refund := refund
		refund.Status = status
		turns = append(turns, turn{what: fmt.Sprintf("refund %s of %d %s", refund.ID, refund.Amount, status), mishap: i > 0, take: func(c *card) {
			if at := slices.IndexFunc(c.Refunds, func(r payment.RefundState) bool { return r.ID == refund.ID }); at >= 0 {
				c.Refunds = slices.Replace(slices.Clone(c.Refunds), at, at+1, refund)
			} else {
				c.Refunds = append(slices.Clip(c.Refunds), refund)
				c.Overpaid = c.Overpaid || refund.Key != "" && c.givenBack() > c.Due
			}
			c.Notices = with(c.Notices, payment.Outcome{Intent: payment.Intent{ID: c.intent().ID}, Refunds: []payment.RefundState{refund}})
		}})
	}
	return turns
}

// answer reports what the gateway shows now, as payment's client does.
func (c *card) answer(r request, refusal string) {
	outcome := payment.Outcome{Refusal: refusal, Asked: r.Amount}
	if r.Operation != payment.Refund {
		outcome.Intent = c.intent()
	}
	if r.Operation == payment.Refund || r.Operation == payment.Look {
		outcome.Refunds = c.Refunds
	}
	if r.Operation == payment.Refund && refusal != "" || r.Operation == payment.Look {
		outcome.Disputes = c.Disputes
	}
	c.Answers = with(c.Answers, answer{r.Call, outcome})
}

func (c *card) hasAnswered(call payment.Call) bool {
	return slices.ContainsFunc(c.Answers, func(a answer) bool { return a.Call.Key == call.Key })
}

func (c *card) intent() payment.Intent {
	if c.Intent == "" {
		return payment.Intent{}
	}
	intent := payment.Intent{ID: fmt.Sprint("pi_", c.Number), Status: c.Intent, Captured: c.Captured}
	if c.Intent == payment.IntentChallenged {
		intent.ClientSecret = "secret"
	}
	return intent
}

// isOpen reports whether the intent holds money, or could come to.
func (c *card) isOpen() bool {
	return c.Intent != "" && c.Intent != payment.IntentCaptured && c.Intent != payment.IntentCancelled
}

func (c *card) refundedAtGateway() (sum int64) {
	for _, refund := range c.Refunds {
		if refund.Status != payment.RefundFailed {
			sum += refund.Amount
		}
	}
	return sum
}

func (c *card) lastDispute() payment.DisputeState {
	if len(c.Disputes) == 0 {
		return payment.DisputeState{}
	}
	return c.Disputes[len(c.Disputes)-1]
}

func (c *card) disputed() int64 {
	if last := c.lastDispute(); last.Status != events.DisputeWon {
		return last.Amount
	}
	return 0
}

func (c *card) charged() int64  { return c.Captured + c.ChargedByHand }
func (c *card) refunded() int64 { return c.refundedAtGateway() + c.RefundedByHand }

// givenBack counts what a part capture left uncharged.
func (c *card) givenBack() int64 { return c.Amount - c.charged() + c.refunded() }

// with adds an item to a set, and leaves the old slice to the worlds that share it.
func with[T any](set []T, item T) []T {
	if slices.ContainsFunc(set, func(had T) bool { return reflect.DeepEqual(had, item) }) {
		return set
	}
	return append(slices.Clip(set), item)
}
