//go:build !race

package checker

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/saga"
	"github.com/pavane-saga/pavane/services/payment"
)

// paymentVariant is payment and the gateway alone. With no other service, there is room for more to go wrong after the sale.
type paymentVariant struct {
	row     payment.Payment // none if it has no Status
	desk    desk
	news    []saga.Message // sure to come
	mishaps int
	outside Outside
	opening []string // moves that are made first, each by a part of its name
}

var paidBooking = saga.Command{BookingID: uuid.UUID{15: 0xa}}

func paidFacts() events.Facts {
	return events.Facts{
		Header:   paidBooking,
		Request:  events.Request{SlotID: "gala", Quantity: 2, Subtotal: 1000, Currency: "EUR", PaymentMethod: new("pm_card_visa")},
		Progress: events.Progress{DiscountedSubtotal: 1000},
	}
}

// granted is a revision that brings the refund to that amount.
func granted(revision int, refund int64) *events.BookingAmended {
	facts := paidFacts()
	facts.Items, facts.Revision = facts.Order(), revision
	facts.Items[0].Refund = refund
	return &events.BookingAmended{Facts: facts}
}

// afterTheSale starts with 1000 captured.
func afterTheSale(mishaps int, outside Outside, news ...saga.Message) paymentVariant {
	return paymentVariant{
		payment.Payment{
			BookingID: paidBooking.BookingID, Status: payment.Captured, Want: payment.WantCapture, Facts: new(paidFacts()),
			IntentID: "pi_0", Amount: 1000, Authorized: 1000, Captured: 1000,
		},
		desk{Card: card{Amount: 1000, Mishaps: mishaps, Intent: payment.IntentCaptured, WasHeld: true, Captured: 1000}},
		news, mishaps, outside, nil,
	}
}

func TestExplorePaymentAlone(t *testing.T) {
	stuck := afterTheSale(3, Outside{}, granted(1, 200), granted(2, 500))
	stuck.opening = []string{"BookingAmended #1", "attempt", "pending", "refund-0", "BookingAmended #2", "attempt", "refund: refused", "refund-1"}
	late, lateAndLarge := afterTheSale(2, Outside{}, granted(1, 400)), afterTheSale(2, Outside{}, granted(1, 600))
	late.opening = []string{"BookingAmended", "attempt", "refund: 500", "refund-0"}
	lateAndLarge.opening = late.opening
	ExploreEach(t, map[string]paymentVariant{
		"a 500 and a mishap":                   late,
		"a 500 and a mishap of a large refund": lateAndLarge,
		"two refunds":                          afterTheSale(0, Outside{}, granted(1, 200), granted(2, 500)),
		"two refunds and a mishap":             afterTheSale(1, Outside{}, granted(1, 200), granted(2, 500)),
		"one pending and one refused":          stuck,
		"a large refund and a mishap":          afterTheSale(1, Outside{}, granted(1, 600)),
		"a mishap and a dispute":               afterTheSale(1, Outside{Disputes: 1}, granted(1, 400)),
		"two disputes":                         afterTheSale(0, Outside{Disputes: 2}),
		"a mishap and a refund by hand":        afterTheSale(1, Outside{Refund: 400}, granted(1, 400)),
		"a refund by hand with no webhook":     afterTheSale(0, Outside{Refund: 400, Refresh: true}),
		"a capture by hand with no webhook": {
			news: []saga.Message{&events.BookingCreated{Facts: paidFacts()}, granted(1, 0)}, outside: Outside{Capture: 600, Refresh: true},
		},
	}, explorePayment)
}

// The first release kept no books: a payment had one refund at most, of a cancellation. Each row here then hears of goodwill.
func TestExploreAPaymentOfTheFirstRelease(t *testing.T) {
	stored := func(status payment.Status, change func(*payment.Payment, *desk)) paymentVariant {
		goodwill := granted(2, 500)
		goodwill.Items[0].Cancelled = 2
		v := afterTheSale(0, Outside{}, goodwill)
		v.row.Status, v.row.Want, v.row.RefundDue, v.desk.Card.Due, v.desk.Card.Upgraded = status, payment.WantFee, 400, 400, true
		if status == payment.Refunded {
			v.row.Refunded = 400
		}
		change(&v.row, &v.desk)
		return v
	}
	sent := func(status payment.RefundStatus) func(*payment.Payment, *desk) {
		return func(p *payment.Payment, d *desk) {
			d.Card.Refunds = []payment.RefundState{{ID: "re_0", Amount: 400, Status: status, Key: p.Next().Key}}
			p.RefundID, p.WatchedSince, d.JobAwake = "re_0", &Start, true
		}
	}
	ExploreEach(t, map[string]paymentVariant{
		"refunded": stored(payment.Refunded, sent(payment.RefundSucceeded)),
		"pending":  stored(payment.Captured, sent(payment.RefundPending)),
		"in review": stored(payment.Captured, func(p *payment.Payment, d *desk) {
			p.Paused, p.Attempt, d.Failed, d.Attempt = payment.Refund, 1, payment.Refund, 1
		}),
		"settled by bank transfer": stored(payment.Refunded, func(p *payment.Payment, d *desk) { p.Attempt, d.Card.RefundedByHand = 1, 400 }),
		"settled in the dashboard": stored(payment.Refunded, func(p *payment.Payment, d *desk) {
			p.Attempt, d.Card.Refunds = 1, []payment.RefundState{{ID: "re_0", Amount: 400, Status: payment.RefundSucceeded}}
		}),
	}, explorePayment)
}

// A payment service that has missed the sale must not charge a card for a booking that has ended.
func TestExploreAPaymentThatIsBehind(t *testing.T) {
	ExploreEach(t, map[string]int{"cancelled for a fee": 75, "refunded in full": 100}, func(percent int) (Result, error) {
		n := Node(newCardNode(NewShop().Nodes()[paymentNode], 0, Outside{}))
		mem := newMemory([]Node{n})
		now := mem.version(n)
		for _, m := range []saga.Message{
			&payment.Attempt{Command: paidBooking}, &payment.Refresh{Command: paidBooking},
			&events.BookingCancelled{Facts: paidFacts(), Created: true, WasConfirmed: true, RefundPercent: percent},
			&events.BookingCreated{Facts: paidFacts()}, &events.BookingConfirmed{Facts: paidFacts()},
		} {
			step := mem.step(now, mem.message(m, Start))
			if now = step.to; step.err != nil {
				return Result{}, step.err
			}
			if p, found := rowsOf(now).Payment.Payments[paidBooking.BookingID]; found && p.Next().Operation != "" {
				return Result{}, fmt.Errorf("after %s, payment wants to %s", nameOf(m), p.Next().Operation)
			}
		}
		return Result{States: len(mem.versions), Moves: len(mem.messages)}, nil
	})
}

// longestWay is far beyond the shortest way to any state of these variants.
const longestWay = 100

func explorePayment(v paymentVariant) (result Result, err error) {
	n := newCardNode(NewShop().Nodes()[paymentNode], v.mishaps, v.outside)
	if v.row.Status != "" {
		n.state.Payments[v.row.BookingID], n.desks[v.row.BookingID] = v.row, v.desk
	}
	mem := newMemory([]Node{n})
	mem.bookings = []uuid.UUID{paidBooking.BookingID}
	var news []move
	for _, m := range v.news {
		news = append(news, mem.message(m, Start).moves(true)...)
	}
	first, opening := mem.version(n), []*message{}
	for _, name := range v.opening {
		moves := slices.Concat(news, first.happenings)
		at := slices.IndexFunc(moves, func(m move) bool { return strings.Contains(m.message.String(), name) })
		if at < 0 {
			return result, paymentFailure(fmt.Errorf("there is no move %q", name), opening)
		}
		first, opening = mem.step(first, moves[at].message).to, append(opening, moves[at].message)
	}
	queue, ways := []*version{first}, map[*version][]*message{first: opening}
	for ; len(queue) > 0 && len(ways) <= MaxStates; queue = queue[1:] {
		from, resting := queue[0], true
		shop := rowsOf(from)
		p := shop.Payment.Payments[paidBooking.BookingID]
		for _, m := range slices.Concat(news, from.happenings, decisionsOn(mem, p)) {
			result.Moves++
			step := mem.step(from, m.message)
			if step.err != nil {
				return result, paymentFailure(step.err, append(ways[from], m.message))
			}
			if len(ways[from]) > longestWay {
				return result, paymentFailure(errors.New("a payment goes on for ever"), ways[from])
			}
			if _, seen := ways[step.to]; !seen {
				ways[step.to], queue = append(slices.Clip(ways[from]), m.message), append(queue, step.to)
			}
			resting = resting && (step.to == from || !m.due)
		}
		if err := checkRefunded(p, shop.desks[paidBooking.BookingID]); resting && err != nil {
			return result, paymentFailure(err, ways[from])
		}
	}
	if result.States = len(ways); len(queue) > 0 {
		return result, fmt.Errorf("there are over %d states", MaxStates)
	}
	return result, nil
}

// decisionsOn has an operator decide each review so far, either way. One always decides the latest.
func decisionsOn(mem *memory, p payment.Payment) (moves []move) {
	last := p.Attempt
	for _, dispute := range p.Disputes {
		last = max(last, dispute.Attempt)
	}
	for attempt := 1; attempt <= last; attempt++ {
		for _, action := range []string{events.ActionRetry, events.ActionSettled} {
			decision := mem.message(&events.ReviewResolved{Facts: paidFacts(), Attempt: attempt, Action: action}, Start)
			moves = append(moves, decision.moves(attempt == last)...)
		}
	}
	return moves
}

// checkRefunded: at rest, the customer has all that was granted, and payment's books are the gateway's.
func checkRefunded(p payment.Payment, d desk) error {
	switch c := d.Card; {
	case c.lastDispute().Status == events.DisputeOpen:
	case p.Paused != "":
		return errors.New("a payment waits for a decision that it has had")
	case c.givenBack()+c.disputed() < p.RefundDue:
		return fmt.Errorf("%d is due, and the customer has had %d", p.RefundDue, c.givenBack()+c.disputed())
	case p.Captured != c.charged() || p.Refunded != c.refunded():
		return fmt.Errorf("a payment shows %d captured and %d refunded, and they are %d and %d", p.Captured, p.Refunded, c.charged(), c.refunded())
	}
	return nil
}

func paymentFailure(cause error, way []*message) error {
	var trace string
	for i, m := range way {
		trace += fmt.Sprintf("\n%3d. %s", i+1, m)
	}
	return fmt.Errorf("%w, after:%s", cause, trace)
}
