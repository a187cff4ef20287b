package checker

import (
	"fmt"
	"slices"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/services/booking"
)

// The manual says how each call about a booking is answered. This says it again, so that the rules can be held to it.

// exchange is a call, and the booking before and after it.
type exchange struct {
	was, is booking.Booking
	*message
}

// checkAnswer: a call gets the code that the manual gives, does what it asks for if it has none, and else changes nothing.
func (x exchange) checkAnswer() error {
	var answer booking.Answer
	var code string
	var done bool
	switch c := x.Message.(type) {
	case *booking.Pay:
		answer, code, done = c.Answer, x.payCode(c.Key), x.hasKey(x.is, c.Key) && (x.hasKey(x.was, c.Key) || x.isPaid())
	case *booking.Extend:
		answer, code, done = c.Answer, x.extendCode(), true
	case *booking.AnswerGate:
		answer, code, done = c.Answer, x.gateCode(c), !slices.Contains(x.is.Awaiting, c.Gate)
	case *booking.Cancel:
		answer, code, done = c.Answer, x.cancelCode(c), x.isCancelled(c)
	case *booking.Goodwill:
		answer, code, done = c.Answer, x.goodwillCode(c), x.hasKey(x.was, c.Key) || x.is.Refund == x.was.Refund+c.Amount
	case *booking.Resolve:
		answer, code, done = c.Answer, x.resolveCode(c), true
	default:
		return nil
	}
	isAnothers := answer.Customer != "" && answer.Customer != x.was.UserID
	if x.was.Status == "" || x.was.Status == booking.Noted || isAnothers {
		code = booking.BookingNotFound
	}
	if isAnothers && (answer.Booking.Status != "" || Describe(x.was) != Describe(x.is)) {
		return fmt.Errorf("%s shows or changes another customer's booking", x.message)
	}
	_, follows := x.Message.(*booking.Cancel) // it first brings the booking up to date with its slots
	switch got := answer.Refusal.Code(); {
	case got == booking.RefundChanged && code == "" && x.expectsAnother():
	case got != code:
		return fmt.Errorf("%s is answered %q, and should be answered %q", x.message, got, code)
	case got == "" && !done:
		return fmt.Errorf("%s is taken, and not carried out", x.message)
	case got != "" && !follows && Describe(x.was) != Describe(x.is):
		return fmt.Errorf("%s is refused, and changes the booking", x.message)
	}
	return nil
}

// checkPreview: the preview of a cancellation names the refund that it grants, and as the fee what is then kept.
func (x exchange) checkPreview() error {
	c, ok := x.Message.(*booking.Cancel)
	byItself := ok && x.is.Revision == x.was.Revision+1 && x.is.Moves == x.was.Moves && x.is.Changes[len(x.is.Changes)-1].Kind != events.KindCalledOff
	if !byItself || x.was.Charged() != x.was.Total() {
		return nil
	}
	shown, _ := booking.Preview(x.was, c, x.at)
	refund, fee := x.is.Refund-x.was.Refund, shown.Fee
	if x.was.Status == booking.Cancelled || x.was.Revision == 0 && x.is.Status == booking.Cancelled { // it is about every unit
		fee = x.is.Total() - x.is.Refund
	}
	if shown.Refund != refund || shown.Fee != fee {
		return fmt.Errorf("%s refunds %d and keeps %d, and its preview is %+v", x.message, refund, fee, shown)
	}
	return nil
}

func (exchange) hasKey(b booking.Booking, key string) bool {
	return slices.ContainsFunc(b.Wishes, func(w booking.Wish) bool { return w.Key == key })
}

func (x exchange) wasAt(stages ...booking.Stage) bool {
	return x.was.Status == booking.Pending && slices.Contains(stages, x.was.Stage())
}

func (x exchange) isOverdue() bool { return !x.at.Before(x.was.ExpiresAt) }

func (x exchange) isPaid() bool {
	return !slices.Contains(x.is.Awaiting, events.AwaitsPayment) && !x.is.ActionRequired
}

func (x exchange) payCode(key string) string {
	const mostWishes, mostPayments = 500, 5
	switch hold := x.was.Hold; {
	case x.hasKey(x.was, key):
		return ""
	case len(x.was.Wishes) == mostWishes:
		return events.InvalidRequest
	case !x.wasAt(booking.Paused, booking.Paying) || hold == nil || hold.Seconds == 0 || x.isOverdue():
		return booking.NotHeld
	case slices.Contains(x.was.Awaiting, events.AwaitsPayment), x.was.ActionRequired && hold.PaymentNumber < mostPayments:
		return ""
	}
	return booking.PaymentInProgress
}

func (x exchange) extendCode() string {
	switch {
	case x.wasAt(booking.Paying) && x.was.Hold != nil:
		return booking.PaymentInProgress
	case !x.wasAt(booking.Paused) || x.isOverdue():
		return booking.NotHeld
	}
	return ""
}

func (x exchange) gateCode(c *booking.AnswerGate) string {
	for _, first := range x.was.Gates {
		if first.Gate == c.Gate && first.Passed != c.Passed {
			return booking.GateAlreadyAnswered
		} else if first.Gate == c.Gate {
			return ""
		}
	}
	switch {
	case x.was.Status != booking.Pending || x.wasAt(booking.Rejected):
		return booking.NotHeld
	case x.wasAt(booking.Requested, booking.Priced) && x.was.PolicyID == "", slices.ContainsFunc(x.was.Lines, func(l booking.Line) bool { return slices.Contains(l.Gates, c.Gate) }):
		return ""
	}
	return booking.GateNotFound
}

func (x exchange) cancelCode(c *booking.Cancel) string {
	if x.was.Status == booking.Failed {
		return booking.NotCancellable
	}
	for _, asked := range c.Items {
		hasEnough := func(item events.Item) bool { return item.OfferID == asked.OfferID && item.Left() >= asked.Quantity }
		calledOff := !x.hasKey(x.is, c.Key) && x.is.Revision > x.was.Revision
		if !x.hasKey(x.was, c.Key) && (x.was.Status != booking.Confirmed || calledOff || !slices.ContainsFunc(x.was.Order(), hasEnough)) {
			return booking.NotCancellable
		}
	}
	return ""
}

// expectsAnother reports whether a cancellation was refused that named its refund. The variant's endings say whether that was right.
func (x exchange) expectsAnother() bool { return x.Message.(*booking.Cancel).ExpectedRefund != nil }

func (x exchange) isCancelled(c *booking.Cancel) bool {
	switch changes := x.is.Changes; {
	case c.ExpectedRefund != nil && x.is.Revision > x.was.Revision && x.is.Refund-x.was.Refund != *c.ExpectedRefund:
		return false
	case x.was.Status == booking.Cancelled && x.is.Revision > x.was.Revision && changes[len(changes)-1].Kind == events.KindItemsCancelled:
		return false // nothing was left to cancel, so this was goodwill
	case len(c.Items) > 0:
		return x.hasKey(x.is, c.Key)
	}
	return x.is.Status == booking.Cancelled
}

func (x exchange) goodwillCode(c *booking.Goodwill) string {
	if !x.hasKey(x.was, c.Key) && (x.was.Charged() == 0 || c.Amount > x.was.Total()-x.was.Refund) {
		return booking.RefundTooLarge
	}
	return ""
}

func (x exchange) resolveCode(c *booking.Resolve) string {
	for i, review := range x.was.Reviews {
		isLast := i == len(x.was.Reviews)-1
		isRepeat := review.Action == c.Action && (c.Attempt == review.Attempt || c.Attempt == 0 && isLast)
		if isRepeat || isLast && x.was.InReview && review.Attempt == max(c.Attempt, 1) {
			return ""
		}
	}
	return booking.NotInReview
}
