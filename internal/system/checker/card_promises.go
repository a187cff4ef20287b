package checker

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/google/uuid"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/saga"
	"github.com/pavane-saga/pavane/services/payment"
)

func (n cardNode) CheckLimits() error {
	if _, found := n.state.Payments[uuid.Nil]; found {
		return errors.New("a payment belongs to no booking")
	}
	for id, d := range n.desks {
		p, c := n.state.Payments[id], d.Card
		smooth := n.mishaps == c.Mishaps && n.outside == Outside{} && !c.Upgraded && !c.Forgot
		switch {
		case d.Fault != "":
			return errors.New(d.Fault)
		case len(c.Sent) > 0 && c.Sent[0].Key != p.Next().Key && c.Sent[0].Operation != payment.Create:
			return errors.New("a payment gives up on a call that the gateway may yet get")
		case p.Status == "": // it has forgotten
		case p.SpentKeys > 4*n.mishaps+2*p.Facts.Revision+4: // each mishap, retry and refund may cost a key
			return errors.New("a payment keeps making calls that fail")
		case p.Captured != 0 && p.Captured != c.charged(), p.Status == payment.Captured && p.Captured != c.charged():
			return fmt.Errorf("a payment has captured %d, and its card is charged %d", p.Captured, c.charged())
		case c.charged() > c.Amount || c.Overpaid:
			return fmt.Errorf("a card is charged %d of %d, and refunded %d with %d due", c.charged(), c.Amount, c.refunded(), c.Due)
		case c.LeftOpen:
			return errors.New("a payment opens before the one before it is void")
		// A second mishap may be a 500 that goes through late, and a recall may forget that a refund came back.
		case p.Attempt == 0 && n.mishaps-c.Mishaps == 1 && !c.Forgot && len(c.Disputes) == 0 && !c.RefundedOutside && c.refundsMade() > c.Due:
			return errors.New("a refund that came back is sent again unasked")
		case p.Attempt > 0 && smooth:
			return errors.New("an operator is called in though nothing has gone wrong")
		case p.Stale && smooth:
			return errors.New("a call is spent on reading the gateway though nothing has gone wrong")
		default:
			if err := checkPaymentShown(p, c); err != nil {
				return err
			}
		}
	}
	return nil
}

// refundsMade counts those that failed too.
func (c *card) refundsMade() (sum int64) {
	for _, refund := range c.Refunds {
		sum += refund.Amount
	}
	return sum
}

// checkPaymentShown holds what the API shows of a payment to its own description, and to the gateway.
func checkPaymentShown(p payment.Payment, c card) error {
	for _, known := range p.Refunds {
		if status := refundIn(c.Refunds, known.ID).Status; status == "" || status == payment.RefundPending && known.Status != status {
			return fmt.Errorf("a payment shows refund %q as %s, and the gateway as %q", known.ID, known.Status, status)
		}
	}
	isPending := func(r payment.RefundState) bool { return r.Status == payment.RefundPending }
	switch charged := p.Status == payment.Captured || p.Status == payment.Refunded; {
	case p.Reason != "" && p.Paused == "" && p.Status != payment.Initiated && p.Status != payment.Failed:
		return fmt.Errorf("a payment that is %s shows the reason %s", p.Status, p.Reason)
	case p.Captured != 0 && !charged:
		return fmt.Errorf("a payment that is %s shows a charge", p.Status)
	case p.Refunded > c.Due && p.Sent == "": // the answer lists every refund
		return fmt.Errorf("a payment shows %d refunded, and no more than %d ever was", p.Refunded, c.Due)
	case p.WatchedSince == nil && (slices.ContainsFunc(p.Refunds, isPending) || inDispute(p)):
		return errors.New("only a webhook would bring the end of a pending refund or of a dispute")
	case p.Settling && !p.Stale:
		return errors.New("an operator's word is to count without a look at the gateway")
	case p.Stale && p.IntentID == "":
		return errors.New("the gateway is to be read for a payment that has no intent")
	}
	return nil
}

func refundIn(refunds []payment.RefundState, id string) payment.RefundState {
	if at := slices.IndexFunc(refunds, func(r payment.RefundState) bool { return r.ID == id }); at >= 0 {
		return refunds[at]
	}
	return payment.RefundState{}
}

func inDispute(p payment.Payment) bool {
	return slices.ContainsFunc(p.Disputes, func(d payment.DisputeState) bool { return d.Status == events.DisputeOpen })
}

// paymentStep is what one message did to a payment.
type paymentStep struct {
	saga.Message
	was, is   payment.Payment
	emitted   []events.Event
	startsJob bool
}

// fault says what the message should not have done, if anything.
func (s paymentStep) fault() string {
	was, is, changed := s.was, s.is, !reflect.DeepEqual(s.was, s.is)
	created, _ := s.Message.(*events.BookingCreated)
	switch {
	case s.startsJob && !changed:
		return "a message that changes nothing starts a job"
	case created != nil && changed && was.Status != "" && created.PaymentNumber <= was.Facts.PaymentNumber:
		return "a late BookingCreated changes a payment"
	case is.Sent == payment.Refund && was.Sent == "" && inDispute(was):
		return "a refund does not wait for a dispute"
	case is.Settling && !was.Settling && was.Report > 0 && !s.isDecision():
		return "a step is taken as settled, and no operator has said so"
	case was.Unpaid > 0 && is.Paused != "" && is.Attempt == was.Attempt && is.Unpaid != was.Unpaid && len(is.Refunds) == len(was.Refunds):
		return "the amount that a review names changes with no new refund"
	case changed && is.RefundID != "" && refundIn(is.Refunds, is.RefundID).ID == "":
		return "a payment names a refund that is not in its books"
	case was.RefundID != "" && is.RefundID == "" && refundIn(is.Refunds, was.RefundID).Status != payment.RefundFailed:
		return "a payment forgets the id of a refund that stands"
	}
	for _, e := range s.emitted {
		if fault := s.faultOf(e); fault != "" {
			return fault
		}
	}
	return ""
}

func (s paymentStep) isDecision() bool { return nameOf(s.Message) == "ReviewResolved" }

func (s paymentStep) faultOf(e events.Event) string {
	switch e := e.(type) {
	case *events.PaymentActionRequired:
		if s.was.Want == payment.WantNoCharge {
			return "the customer is asked to authenticate a payment that is called off"
		}
	case *events.PaymentRefunded:
		back := s.is.Amount - *e.Captured + e.Refund
		for _, dispute := range s.is.Disputes {
			if dispute.Status == events.DisputeLost {
				back += dispute.Amount
			}
		}
		if back < s.is.RefundDue || s.is.Paused != "" {
			return "a refund is announced as done while it is unpaid or in review"
		}
	case *events.RefundFailed:
		if s.is.Sent != "" {
			return "an operator is called in while a call may yet go through"
		}
		if e.Reason == payment.ReasonRefundUnknown && 2*e.Unpaid > s.is.Captured {
			return "an operator is called in for a refund that could not be made twice"
		}
		disputeIsWon := len(s.is.Disputes) > 0 && s.is.Disputes[len(s.is.Disputes)-1].Status == events.DisputeWon
		if s.was.Paused != "" && !s.was.Settling && !s.isDecision() && !disputeIsWon {
			return "a review is displaced before anyone has decided it"
		}
	case *events.PaymentDisputed:
		at := slices.IndexFunc(s.was.Disputes, func(d payment.DisputeState) bool { return d.ID == e.DisputeID })
		if at >= 0 && at < len(s.is.Disputes)-1 && s.was.Disputes[at].Reported == e.Status {
			return "a later dispute's loss is announced under an earlier one"
		}
	}
	return ""
}
