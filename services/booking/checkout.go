package booking

import (
	"cmp"
	"context"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/google/uuid"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/httpapi"
	"github.com/pavane-saga/pavane/saga"
)

const (
	outcomeWait       = 10 * time.Second
	callWaitSeconds   = 8 // for places, which leaves a call the time to hear the outcome
	soldOutRetryAfter = 10 * time.Second
)

// BookRequest names a quote, or items, or a slot and a quantity.
type BookRequest struct {
	UserID        string            `json:"userId" minLength:"1" maxLength:"200"`
	QuoteID       *uuid.UUID        `json:"quoteId,omitempty"`
	SlotID        string            `json:"slotId,omitempty" minLength:"1" maxLength:"200" doc:"Short for one item, of the offer with this id."`
	Quantity      int               `json:"quantity,omitempty" minimum:"1" maximum:"10000"`
	Items         []ItemRequest     `json:"items,omitempty" maxItems:"100" doc:"Held all or none."`
	CouponCodes   []string          `json:"couponCodes,omitempty" maxItems:"20"`
	PaymentMethod *string           `json:"paymentMethod,omitempty" minLength:"1" maxLength:"200" doc:"A Stripe payment method or confirmation token. Without one, the wallet pays."`
	Metadata      map[string]string `json:"metadata,omitempty" doc:"At most 4 KiB."`
	HoldSeconds   int               `json:"holdSeconds,omitempty" minimum:"1" maximum:"86400" doc:"Hold the places for this long, and pay later."`
	WaitSeconds   *int              `json:"waitSeconds,omitempty" minimum:"0" maximum:"600" doc:"How long to wait for places that others hold. By default 8, or 60 with respond-async."`
	Waitlist      bool              `json:"waitlist,omitempty" doc:"Join the waiting list if need be. It needs holdSeconds."`
}

// CheckoutHeaders are those of a call that waits for a booking's outcome.
type CheckoutHeaders struct {
	Key         string `header:"Idempotency-Key" maxLength:"200" doc:"Makes the call safe to repeat."`
	Prefer      string `header:"Prefer" doc:"respond-async answers 202 as soon as the request is durable."`
	Traceparent string `header:"traceparent"`
}

func (h CheckoutHeaders) waits() bool {
	return !strings.Contains(strings.ToLower(h.Prefer), "respond-async")
}

func (h CheckoutHeaders) command(id uuid.UUID) saga.Command {
	return saga.Command{BookingID: id, Source: &events.Source{Traceparent: h.Traceparent}}
}

type bookInput struct {
	CheckoutHeaders
	Body BookRequest
}

type checkoutOutput struct {
	Status   int
	Location string `header:"Location"`
	Body     BookingView
}

// hasAnswer reports whether POST /bookings need wait no longer.
func (b *Booking) hasAnswer() bool {
	return b.Status != Pending || b.ActionRequired || b.awaits(events.AwaitsPayment) || b.hold().Waitlist && b.Stage() == InLine
}

func (r routes) book(ctx context.Context, in *bookInput) (*checkoutOutput, error) {
	waitCtx, cancel := context.WithTimeout(ctx, outcomeWait)
	defer cancel()
	b, err := r.place(ctx, in)
	if err != nil {
		return nil, err
	}
	if in.waits() {
		b = r.await(ctx, waitCtx, b, (*Booking).hasAnswer)
	}
	return b.checkedOut(ctx)
}

// await returns the booking once it is ready or, if waitCtx ends first, as it stands then.
func (r routes) await(ctx, waitCtx context.Context, b Booking, ready func(*Booking) bool) Booking {
	if ready(&b) {
		return b
	}
	if outcome, ok := r.waiting.wait(waitCtx, b.ID, ready); ok {
		return outcome
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second) // in an outage, what the caller asked for is durable all the same
	defer cancel()
	if latest, err := r.findAgain(ctx, b.ID); err == nil {
		return latest
	}
	return b
}

// findAgain is find for after a command, when the route's reads are no longer checked.
func (r routes) findAgain(ctx context.Context, id uuid.UUID) (b Booking, _ error) {
	err := r.Read(ctx, func() (err error) { b, err = r.find(ctx, id); return err })
	return b, err
}

func (b *Booking) checkedOut(ctx context.Context) (*checkoutOutput, error) {
	out := &checkoutOutput{http.StatusCreated, httpapi.Prefix + "/bookings/" + b.ID.String(), b.shownTo(ctx)}
	switch {
	case b.Status == Failed || b.Status == Cancelled:
		return nil, b.problem(events.Cause{Reason: b.Reason, Detail: cmp.Or(b.Detail, "the booking was cancelled")})
	case b.Status == Pending && !b.awaits(events.AwaitsPayment):
		out.Status = http.StatusAccepted
	}
	return out, nil
}

func (b *Booking) problem(cause events.Cause) error {
	problem := httpapi.Refused(cause)
	if problem.BookingID, problem.Temporary = &b.ID, b.Temporary; b.Temporary {
		return withRetryAfter(problem, soldOutRetryAfter)
	}
	return problem
}

func (r routes) request(ctx context.Context, in *bookInput) (events.Request, error) {
	body := in.Body
	request := events.Request{
		UserID: body.UserID, QuoteID: body.QuoteID, SlotID: body.SlotID, Quantity: body.Quantity,
		CouponCodes: body.CouponCodes, PaymentMethod: body.PaymentMethod, Metadata: body.Metadata,
		HoldSeconds: body.HoldSeconds, WaitSeconds: body.WaitSeconds, Waitlist: body.Waitlist,
	}
	if in.waits() && body.WaitSeconds == nil {
		request.WaitSeconds = new(callWaitSeconds)
	}
	if longest := r.longestHold(ctx); time.Duration(body.HoldSeconds)*time.Second > longest && !body.Waitlist {
		return request, httpapi.Refuse(httpapi.Forbidden, "a customer may hold places for at most %d seconds", int(longest.Seconds()))
	}
	err := cmp.Or(askFor(&request, body.Items), checkMetadata(ctx, body.Metadata))
	return request, err
}

// longestHold is how long the caller may keep places without paying.
func (r routes) longestHold(ctx context.Context) time.Duration {
	const longest = events.MaxHoldSeconds * time.Second
	if httpapi.IsCustomer(ctx) {
		return min(r.settings.BookingTTL, longest)
	}
	return longest
}

// checkMetadata keeps a customer from paying with the saved cards of another.
func checkMetadata(ctx context.Context, metadata map[string]string) error {
	if _, named := metadata[events.StripeCustomerKey]; named && httpapi.IsCustomer(ctx) {
		return httpapi.Refuse(httpapi.Forbidden, "a customer may not set metadata.%s", events.StripeCustomerKey)
	}
	return nil
}

// place makes the request durable, or finds the booking that its key made before.
func (r routes) place(ctx context.Context, in *bookInput) (Booking, error) {
	request, err := r.request(ctx, in)
	if err != nil {
		return Booking{}, err
	}
	command := &Place{Command: in.command(uuid.Must(uuid.NewV7())), Request: request, Key: in.Key}
	command.ByCustomer = httpapi.IsCustomer(ctx)
	turn := r.limiter.Take(ctx, request.UserID)
	if !turn.Allowed {
		command.Objection = events.Refuse(httpapi.RateLimited, "a user may make %d booking calls a minute", r.settings.RateLimit)
		if in.Key == "" {
			return Booking{}, withRetryAfter(refused(command.Objection), turn.RetryAfter)
		}
	}
	if err := r.Call(ctx, command); err != nil {
		return Booking{}, err
	}
	switch command.Refusal.Code() {
	case httpapi.BookingsPaused:
		turn.GiveBack(ctx) // or those who kept trying would find the limit used up when sales resume
		return Booking{}, withRetryAfter(refused(command.Refusal), pauseRetryAfter)
	case httpapi.RateLimited:
		return Booking{}, withRetryAfter(refused(command.Refusal), turn.RetryAfter)
	}
	if command.Earlier == uuid.Nil {
		return command.Booking, refused(command.Refusal)
	}
	turn.GiveBack(ctx)
	b, err := r.findAgain(ctx, command.Earlier)
	if err == nil && !b.repeats(request) {
		err = httpapi.Refuse(httpapi.IdempotencyKeyReused, "this Idempotency-Key was used for another request")
	}
	return b, err
}

// repeats reports whether an unpriced request asks for this booking.
func (b *Booking) repeats(r events.Request) bool {
	asked, stored := wanted(&r), b.request()
	sameSeats := func(asked, booked events.RequestedItem) bool {
		return isFor(asked, booked) && (len(asked.Seats) == 0 || b.Revision > 0 || slices.Equal(asked.Seats, booked.Seats))
	}
	if len(asked) > 0 && !slices.EqualFunc(asked, stored.Asked(), sameSeats) {
		return false
	}
	r.SlotID, r.Quantity, r.Items, r.Subtotal, r.Currency = stored.SlotID, stored.Quantity, stored.Items, stored.Subtotal, stored.Currency
	if b.hold().PaymentNumber > 0 { // paying has replaced these
		r.PaymentMethod, r.Metadata = stored.PaymentMethod, stored.Metadata
	}
	return r.Same(&stored)
}

func withRetryAfter(problem error, wait time.Duration) error {
	seconds := max(1, int(math.Ceil(wait.Seconds())))
	return huma.ErrorWithHeaders(problem, http.Header{"Retry-After": {strconv.Itoa(seconds)}})
}

// PayRequest is the optional body of a payment.
type PayRequest = Payment

func (r routes) pay(ctx context.Context, in *struct {
	httpapi.ByUUID
	CheckoutHeaders
	Body *PayRequest
}) (*checkoutOutput, error) {
	waitCtx, cancel := context.WithTimeout(ctx, outcomeWait)
	defer cancel()
	command := &Pay{Command: in.command(in.ID), Key: in.Key, Payment: *cmp.Or(in.Body, &Payment{})}
	if err := checkMetadata(ctx, command.Metadata); err != nil {
		return nil, err
	}
	b, err := r.ask(ctx, command)
	if err != nil {
		return nil, err
	}
	failure := func(b *Booking) *events.Cause { return b.hold().failure(command.Number) }
	if in.waits() {
		b = r.await(ctx, waitCtx, b, func(b *Booking) bool {
			return b.Status != Pending || b.ActionRequired || failure(b) != nil && b.Stage() != Rejected
		})
	}
	if cause := failure(&b); cause != nil {
		return nil, b.problem(*cause)
	}
	return b.checkedOut(ctx)
}
