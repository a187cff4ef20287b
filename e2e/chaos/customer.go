package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/pavane-saga/pavane/e2e/harness"
	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/httpapi"
	"github.com/pavane-saga/pavane/internal/base/backoff"
	"github.com/pavane-saga/pavane/internal/system/client"
	"github.com/pavane-saga/pavane/internal/system/embedded/gateway"
	"github.com/pavane-saga/pavane/internal/system/operator"
	"github.com/pavane-saga/pavane/services/booking"
	"github.com/pavane-saga/pavane/services/inventory"
)

// customer takes one order through, and plays its gate and its operator too.
type customer struct {
	*order
	system *harness.System
}

// insist repeats a call until it gets an answer other than an outage, and returns the refusal if it is one.
func (o *order) insist(ctx context.Context, call func() error) (refusal *httpapi.Problem, answered bool) {
	for {
		err := call()
		problem, _ := errors.AsType[*httpapi.Problem](err)
		if err == nil || problem != nil && problem.Status < http.StatusInternalServerError {
			return problem, true
		}
		if problem != nil && problem.Status != http.StatusServiceUnavailable {
			o.complaints = append(o.complaints, err)
		}
		if backoff.Sleep(ctx, 500*time.Millisecond) != nil {
			o.complaints = append(o.complaints, fmt.Errorf("a call was never answered: %w", err))
			return nil, false
		}
	}
}

// post insists on a call. A refusal is a complaint, unless it has one of the codes that may be expected.
func (c customer) post(ctx context.Context, as client.Client, path, key string, body any, expected ...string) (b booking.BookingView, done bool) {
	refusal, answered := c.insist(ctx, func() (err error) {
		b, err = client.Post[booking.BookingView](ctx, as, path, key, body)
		return err
	})
	if refusal != nil && !slices.Contains(expected, refusal.Code) {
		c.complaints = append(c.complaints, fmt.Errorf("POST %s: %w", path, refusal))
	}
	return b, answered && refusal == nil
}

func (c customer) changeSlots(ctx context.Context) {
	must := func(method, path string, body any) {
		if refusal, _ := c.insist(ctx, func() error {
			_, err := client.Do[inventory.Slot](ctx, c.system.Operator, client.Request{Method: method, Path: path, Body: body})
			return err
		}); refusal != nil {
			c.complaints = append(c.complaints, refusal)
		}
	}
	for _, s := range c.changesSlots {
		if must(http.MethodPut, "/slots/"+s.id, s.stock(secondStart)); s.calledOff {
			time.Sleep(c.after)
			must(http.MethodPost, "/slots/"+s.id+"/call-off", inventory.CallOffRequest{})
		}
	}
}

// publish waits for no outcome, so each of its events may overtake the steps of the request.
func (c customer) publish(ctx context.Context) {
	request := harness.Request(c.user.id, "", c.couponCodes()...)
	var asked []events.RequestedItem
	for _, i := range c.items {
		asked = append(asked, events.RequestedItem{OfferID: i.id, SlotIDs: i.slotIDs(), Quantity: i.quantity, Seats: i.seats, Subtotal: int64(i.quantity) * harness.Price})
	}
	request.Ask(asked)
	if request.HoldSeconds, request.Waitlist = c.holdSeconds(), c.hold == waitlisted; c.hold == paidAtOnce {
		request.PaymentMethod = c.paymentMethod()
	}
	deliver := func(e events.Event) {
		_, _ = c.insist(ctx, func() error { return c.system.Publish(ctx, e) })
		if c.channel == publishedTwice {
			e.Head().EventID = uuid.Nil // so that it gets another
			_, _ = c.insist(ctx, func() error { return c.system.Publish(ctx, e) })
		}
	}
	header := events.Header{BookingID: request.BookingID}
	deliver(request)
	if c.id = request.BookingID; c.gated() {
		deliver(&events.GateAnswered{Header: header, Gate: gate, Passed: !c.gateRefuses})
	}
	if c.hold == paidLater || c.hold == waitlisted {
		deliver(&events.PaymentRequested{Header: header, Key: "pay", PaymentMethod: c.paymentMethod()})
	}
	switch c.change {
	case cancelled:
		time.Sleep(c.after)
		deliver(&events.CancellationRequested{Header: header})
	case oneUnitCancelled:
		time.Sleep(c.after)
		deliver(&events.ItemsCancellationRequested{Header: header, Key: "one", Items: []events.CancelledItem{{OfferID: c.items[0].id, Quantity: 1}}})
	}
}

func (c customer) call(ctx context.Context) {
	if !c.book(ctx) {
		return
	}
	shop, path := c.system.Client, "/bookings/"+c.id.String()
	if c.gated() {
		c.answerGate(ctx, path)
	}
	// A booking may end at any moment: by its deadline, its gate or a call-off.
	ended := []string{booking.NotHeld, events.Cancelled, events.Expired, events.GateRefused}
	if c.hold == paidAfterDecline && c.await(ctx).Status == booking.Held {
		c.post(ctx, shop, path+"/pay", "declined", booking.PayRequest{PaymentMethod: new(gateway.CardDeclined)}, append(ended, events.PaymentDeclined)...)
	}
	if c.hold == paidLater || c.hold == paidAfterDecline {
		c.pay(ctx, path, ended)
	}
	if c.change != kept {
		time.Sleep(c.after)
	}
	switch {
	case c.change == cancelled:
		if b, done := c.post(ctx, shop, path+"/cancel", "", nil, booking.NotCancellable); done {
			c.toldRefund = &b.Refund
		}
	case c.change == oneUnitCancelled && c.await(ctx).ConfirmedAt != nil:
		c.post(ctx, shop, path+"/cancel", "one", booking.CancelRequest{Items: []booking.ItemRequest{{OfferID: c.items[0].id, Quantity: 1}}}, booking.NotCancellable)
	case c.change == givenGoodwill && c.await(ctx).ConfirmedAt != nil:
		c.post(ctx, c.system.Operator, path+"/refunds", "sorry", booking.RefundRequest{Amount: c.unitPrice() * goodwillPercent / 100, Reason: "goodwill"})
	}
}

// pay may be answered 202, and a loss may then take the payment before it is published. It pays again then.
func (c customer) pay(ctx context.Context, path string, ended []string) {
	for accepted := false; c.await(ctx).Status == booking.Held; accepted = true {
		b, done := c.post(ctx, c.system.Client, path+"/pay", "pay", booking.PayRequest{PaymentMethod: c.paymentMethod()}, ended...)
		if !done {
			return
		}
		if c.told = b.Status; accepted {
			c.forgottenPayments++
		}
		if b.Status != booking.Pending {
			return
		}
	}
}

// answerGate may come before the booking pauses, when its answer is in no event and a loss can take it. It answers again then.
func (c customer) answerGate(ctx context.Context, path string) {
	asksAgain := func(b booking.BookingView) bool { return slices.Contains(b.Awaiting, gate) }
	for {
		c.post(ctx, c.system.Operator, path+"/gates/"+gate, "", booking.GateRequest{Passed: !c.gateRefuses}, booking.NotHeld)
		if !asksAgain(c.awaitOr(ctx, asksAgain)) {
			return
		}
		c.forgottenAnswers++
	}
}

// book reports whether the order was accepted, and has not failed yet.
func (c customer) book(ctx context.Context) bool {
	body := booking.BookRequest{UserID: c.user.id, CouponCodes: c.couponCodes(), HoldSeconds: c.holdSeconds()}
	for _, i := range c.items {
		body.Items = append(body.Items, booking.ItemRequest{OfferID: i.id, Quantity: i.quantity, Seats: i.seats})
	}
	if c.hold == paidAtOnce {
		body.PaymentMethod = c.paymentMethod()
	}
	request := client.Request{Method: http.MethodPost, Path: "/bookings", Header: http.Header{"Idempotency-Key": {fmt.Sprint(c.number)}}, Body: body}
	if c.channel == calledAsync {
		request.Header.Set("Prefer", "respond-async")
	}
	var b booking.BookingView
	switch refusal, answered := c.insist(ctx, func() (err error) { b, err = client.Do[booking.BookingView](ctx, c.system.Client, request); return err }); {
	case !answered:
	case refusal == nil:
		c.id, c.told = b.ID, b.Status
		return true
	case refusal.BookingID != nil && refusal.Code == events.Cancelled: // by a call-off
		c.id = *refusal.BookingID
	case refusal.BookingID != nil:
		c.id, c.told, c.toldReason = *refusal.BookingID, booking.Failed, refusal.Code
	default:
		c.complaints = append(c.complaints, refusal)
	}
	return false
}

// await returns the booking once it is held for payment or has its outcome.
func (c customer) await(ctx context.Context) booking.BookingView {
	return c.awaitOr(ctx, func(booking.BookingView) bool { return false })
}

func (c customer) awaitOr(ctx context.Context, sooner func(booking.BookingView) bool) (b booking.BookingView) {
	_, _ = c.insist(ctx, func() (err error) {
		b, err = operator.Await(ctx, c.system.Client, c.id, func(b booking.BookingView) bool { return b.Status != booking.Pending || sooner(b) })
		return err
	})
	if c.told == booking.Confirmed && b.ConfirmedAt == nil {
		c.complaints = append(c.complaints, fmt.Errorf("booking %s was confirmed, and was then read as %s", c.id, b.Status))
	}
	return b
}
