package payment

import (
	"fmt"
	"slices"
	"testing"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/saga"
)

// expect gives a message, and checks what it emits.
func (r *refunding) expect(t *testing.T, m saga.Message, want ...string) {
	t.Helper()
	var got []string
	for _, e := range r.apply(m) {
		switch e := e.(type) {
		case *events.PaymentRefunded:
			got = append(got, fmt.Sprint("refunded ", e.Refund))
		case *events.RefundFailed:
			got = append(got, fmt.Sprintf("review %d: %s", e.Attempt, e.Detail))
		case *events.PaymentDisputed:
			got = append(got, fmt.Sprintf("review %d: dispute %s, loss %d", e.Attempt, e.Status, e.Loss))
		default:
			got = append(got, e.Type().Name)
		}
	}
	if !slices.Equal(got, want) {
		t.Fatalf("%T emitted %q, want %q", m, got, want)
	}
}

func (r *refunding) dispute(status string, amount int64) *Notice {
	return &Notice{r.command, Outcome{Intent: Intent{ID: "pi_1"}, Disputes: []DisputeState{{ID: "dp_1", Amount: amount, Status: status}}}}
}

func (r *refunding) resolved(attempt int, action string) *events.ReviewResolved {
	return &events.ReviewResolved{Facts: *r.Payments[r.command.BookingID].Facts, Attempt: attempt, Action: action}
}

func TestADisputeTakesAFailedRefundsReviewAndGivesItBack(t *testing.T) {
	r := newRefunding()
	r.expect(t, &Answer{r.command, r.call, Outcome{Asked: 400, Refusal: "no"}}, "review 1: 4.00 EUR is unpaid: no")
	r.expect(t, r.dispute(events.DisputeOpen, 1000), "review 2: dispute OPEN, loss 600")
	r.expect(t, r.dispute(events.DisputeWon, 1000), "review 2: dispute WON, loss 0", "review 3: 4.00 EUR is unpaid: no")
	r.expect(t, r.dispute(events.DisputeOpen, 1000))
	r.expect(t, r.resolved(2, events.ActionSettled))
	if call := r.attempt(); call != (Call{}) {
		t.Errorf("the dispute's decision leads to %+v", call)
	}
}

func TestALostDisputePaysAsMuchOfARefundAsItWithholds(t *testing.T) {
	for disputed, want := range map[int64]string{1000: "refunded 0", 150: "review 3: 2.50 EUR is unpaid: no"} {
		r := newRefunding()
		r.apply(&Answer{r.command, r.call, Outcome{Asked: 400, Refusal: "no"}})
		r.expect(t, r.dispute(events.DisputeLost, disputed), fmt.Sprint("review 2: dispute LOST, loss ", max(0, disputed-400)))
		r.expect(t, r.resolved(2, events.ActionSettled), want)
	}
}

func TestAnInquiryIsNoDispute(t *testing.T) {
	for status, want := range map[string]int{"warning_needs_response": 0, "warning_closed": 0, "prevented": 0, "under_review": 1} {
		notice, err := readNotice(fmt.Appendf(nil, `{"type": "charge.dispute.updated",
			"data": {"object": {"id": "dp_1", "payment_intent": "pi_1", "amount": 500, "currency": "eur", "status": %q}}}`, status))
		if err != nil || notice.Outcome.Intent.ID != "pi_1" || len(notice.Outcome.Disputes) != want {
			t.Errorf("%s is read as %+v, %v", status, notice, err)
		}
	}
}

// Before it kept books, payment recorded a refund as settled whether or not it was made in the dashboard.
func TestAnOlderSettledRefundCountsOnceWhenMoreIsGranted(t *testing.T) {
	for name, listed := range map[string][]RefundState{
		"by bank transfer": nil, "in the dashboard": {{ID: "re_1", Amount: 400, Status: RefundSucceeded}},
	} {
		r := newRefunding()
		p := r.Payments[r.command.BookingID]
		p.Status, p.Sent, p.Refunded, p.Attempt = Refunded, "", 400, 1
		r.Payments[p.BookingID] = p

		amended := &events.BookingAmended{Facts: *p.Facts}
		amended.Revision, amended.Items = 2, []events.Item{{Refund: 500}}
		r.expect(t, amended)
		r.expect(t, &Answer{r.command, r.attempt(), Outcome{Refunds: listed}})
		if call, more := r.attempt(), r.Payments[p.BookingID].ToRefund(Outcome{Refunds: listed}); call.Operation != Refund || more != 100 || len(r.Jobs) != 1 {
			t.Errorf("%s: %d jobs, and then %s for %d; want a refund of 100", name, len(r.Jobs), call.Operation, more)
		}
	}
}

func TestAnOlderPendingRefundIsAnsweredAndNotSentAgain(t *testing.T) {
	r := newRefunding()
	p := r.Payments[r.command.BookingID]
	p.Sent, p.RefundID, p.WatchedSince = "", "re_1", &r.now
	r.Payments[p.BookingID] = p
	call := r.attempt()
	if call.Operation != PollCharge {
		t.Fatalf("it wants %s", call.Operation)
	}
	r.expect(t, &Answer{r.command, call, r.shows(RefundSucceeded)}, "refunded 400")
}

// An older replica takes a cancellation and records no revision, and a newer one makes the refund.
func TestACancellationWithNoRevisionIsAnsweredAsTheFirst(t *testing.T) {
	r := newRefunding()
	e := r.apply(&Answer{r.command, r.call, r.shows(RefundSucceeded)})[0].(*events.PaymentRefunded)
	if item := e.Order()[0]; e.Revision != 1 || item.Refund != 400 || item.Left() != 0 {
		t.Errorf("it answers revision %d with %+v", e.Revision, item)
	}
}

func TestARefundThatIsPendingOrInReviewIsNotReported(t *testing.T) {
	r := newRefunding()
	r.expect(t, &Answer{r.command, r.call, r.shows(RefundPending)})
	r.now = r.now.Add(2 * refundWatch)
	r.expect(t, &Answer{r.command, r.attempt(), r.shows(RefundPending)})
	r.expect(t, &Answer{r.command, r.attempt(), r.shows(RefundFailed)}, "review 1: 4.00 EUR is unpaid: ")

	byHand := Outcome{Intent: Intent{ID: "pi_1"}, Refunds: []RefundState{{ID: "re_2", Amount: 400, Status: RefundSucceeded}}}
	r.expect(t, &Notice{r.command, byHand})
	r.expect(t, &Answer{r.command, r.attempt(), byHand})
	r.expect(t, r.resolved(1, events.ActionRetry), "refunded 400")
}

func TestARefundThatFailsAtOnceIsNotSentAgain(t *testing.T) {
	r := newRefunding()
	r.expect(t, &Answer{r.command, r.call, r.shows(RefundFailed)}, "review 1: 4.00 EUR is unpaid: ")
	if call := r.attempt(); call != (Call{}) {
		t.Errorf("it goes on to %+v", call)
	}
}

func TestARefundInDoubtGoesIntoReviewThoughADisputeIsHeardOf(t *testing.T) {
	for _, status := range []string{events.DisputeOpen, events.DisputeLost} {
		r := newRefunding()
		r.expect(t, r.dispute(status, 1000))
		r.apply(&Answer{r.command, r.call, Outcome{Asked: 400}})
		r.apply(r.dispute(events.DisputeWon, 1000))
		if p := r.Payments[r.command.BookingID]; p.Reason != ReasonRefundUnknown || r.attempt() != (Call{}) {
			t.Errorf("after a 500 and a dispute that was %s, it goes on to %+v", status, p.Next())
		}
	}
}

func TestALateRefundIsNotAddedToOneWhoseFailureIsUnheard(t *testing.T) {
	r := newRefunding()
	late := r.shows(RefundSucceeded)
	r.apply(&Answer{r.command, r.call, Outcome{Asked: 400}})
	r.apply(r.resolved(1, events.ActionRetry))
	call := r.attempt()
	second := RefundState{ID: "re_2", Amount: 400, Status: RefundSucceeded, Key: call.Key}
	r.expect(t, &Answer{r.command, call, Outcome{Asked: 400, Refunds: []RefundState{second}}}, "refunded 400")
	r.expect(t, &Notice{r.command, late})
	second.Status = RefundFailed
	r.expect(t, &Answer{r.command, r.attempt(), Outcome{Refunds: append(late.Refunds, second)}})
	if p := r.Payments[r.command.BookingID]; p.Refunded != 400 || p.RefundDue != 400 {
		t.Errorf("%d is refunded and %d is due", p.Refunded, p.RefundDue)
	}
}

func TestAnOldWebhookDoesNotUndoWhatAnOperatorHasSettled(t *testing.T) {
	r := newRefunding()
	r.apply(&Answer{r.command, r.call, Outcome{Asked: 400}})
	r.expect(t, r.resolved(1, events.ActionSettled))
	look := r.attempt()
	r.expect(t, &Notice{r.command, r.shows(RefundSucceeded)})
	r.expect(t, &Answer{r.command, look, r.shows(RefundFailed)}, "refunded 400")
}
