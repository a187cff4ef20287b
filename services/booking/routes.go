package booking

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/httpapi"
	"github.com/pavane-saga/pavane/internal/base/ratelimit"
	"github.com/pavane-saga/pavane/saga"
)

type routes struct {
	*saga.Runtime
	settings Settings
	limiter  *ratelimit.Limiter
	waiting  *waiters
}

func (r routes) register() {
	accepted, cancellers := httpapi.AlsoAccepted[BookingView](r.API), httpapi.Customer|httpapi.Support
	httpapi.HandleFull(r.API, httpapi.Customer, "POST /bookings", "Book, and wait for the outcome", r.book, httpapi.Created, accepted)
	httpapi.Handle(r.API, httpapi.Customer, "GET /bookings/{id}", "Read a booking", r.get)
	httpapi.Handle(r.API, httpapi.Customer, "GET /bookings", "List bookings, newest first", r.list)
	httpapi.HandleFull(r.API, httpapi.Customer, "POST /bookings/{id}/pay", "Pay for a held booking, and wait for the outcome", r.pay, httpapi.Created, accepted)
	httpapi.Handle(r.API, httpapi.Customer, "POST /bookings/{id}/extend", "Hold a booking's places for longer", r.extend)
	httpapi.Handle(r.API, httpapi.Operator, "POST /bookings/{id}/gates/{name}", "Answer for a gate", r.answerGate)
	httpapi.Handle(r.API, httpapi.Customer, "GET /bookings/{id}/cancellation", "See what cancelling now would refund", r.previewWhole)
	httpapi.Handle(r.API, cancellers, "POST /bookings/{id}/cancellation", "See what a cancellation would refund, without making it", r.preview)
	httpapi.Handle(r.API, cancellers, "POST /bookings/{id}/cancel", "Cancel a booking, or part of it", r.cancel)
	httpapi.Handle(r.API, httpapi.Operator, "POST /bookings/{id}/refunds", "Give money back, and leave the places", r.refund, httpapi.Created)
	httpapi.Handle(r.API, httpapi.Operator, "POST /bookings/{id}/resolve", "Close a manual review", r.resolve)
	httpapi.Handle(r.API, httpapi.Operator, "POST /bookings/outcomes", "Say bookings' outcomes again, for a service that missed them", r.repeat)
	httpapi.Handle(r.API, httpapi.Support, "GET /call-offs/{id}", "See whether a slot's bookings have all been called off", r.getCallOff)
	r.registerPolicies()
	r.registerOffers()
	r.registerQuotes()
	r.registerPause()
	r.registerErasures()
}

// refused is nil if there is no objection.
func refused(cause *events.Cause) error {
	if cause == nil {
		return nil
	}
	return httpapi.Refused(*cause)
}

func (r routes) find(ctx context.Context, id uuid.UUID) (Booking, error) {
	b, err := bookings.Get(ctx, r.DB, id)
	if err == nil && (!b.exists() || !httpapi.Sees(ctx, b.UserID)) {
		b, err = Booking{}, pgx.ErrNoRows
	}
	return b, httpapi.IfMissing(err, BookingNotFound)
}

// ask gives a command about a booking that the caller may see, and returns the booking as it stands afterwards.
func (r routes) ask(ctx context.Context, command call) (Booking, error) {
	command.answer().Customer = httpapi.CallerOf(ctx).UserID
	if err := r.Call(ctx, command); err != nil {
		return Booking{}, err
	}
	return command.answer().Booking, refused(command.answer().Refusal)
}

// show is ask for a route that answers with the booking.
func (r routes) show(ctx context.Context, command call) (BookingView, error) {
	b, err := r.ask(ctx, command)
	return b.shownTo(ctx), err
}

func (r routes) get(ctx context.Context, in *httpapi.ByUUID) (BookingView, error) {
	b, err := r.find(ctx, in.ID)
	return b.shownTo(ctx), err
}

// ExtendRequest asks for more time to pay.
type ExtendRequest struct {
	HoldSeconds int `json:"holdSeconds" minimum:"1" maximum:"86400" doc:"From now. The hold ends a day after it began at the latest, and is never shortened."`
}

func (r routes) extend(ctx context.Context, in *struct {
	httpapi.ByUUID
	Body ExtendRequest
}) (BookingView, error) {
	return r.show(ctx, &Extend{Command: saga.Command{BookingID: in.ID}, Seconds: in.Body.HoldSeconds, Longest: r.longestHold(ctx)})
}

// GateRequest is a gate's answer.
type GateRequest struct {
	Passed bool   `json:"passed"`
	Detail string `json:"detail,omitempty" maxLength:"200" doc:"For a refusal, the booking shows it."`
}

func (r routes) answerGate(ctx context.Context, in *struct {
	httpapi.ByUUID
	Name string `path:"name" maxLength:"200"`
	Body GateRequest
}) (BookingView, error) {
	return r.show(ctx, &AnswerGate{Command: saga.Command{BookingID: in.ID}, Gate: in.Name, Passed: in.Body.Passed, Detail: in.Body.Detail})
}

// CancelRequest is the optional body of a cancellation.
type CancelRequest struct {
	Reason         string        `json:"reason,omitempty" maxLength:"200"`
	Items          []ItemRequest `json:"items,omitzero" minItems:"1" maxItems:"100" doc:"Cancel only these. It needs an Idempotency-Key."`
	RefundPercent  *int          `json:"refundPercent,omitempty" minimum:"0" maximum:"100" doc:"For operators. It counts if it is more than the policy's, also for what was cancelled before."`
	ExpectedRefund *int64        `json:"expectedRefund,omitempty" minimum:"0" doc:"What the preview showed. If the refund would differ, nothing is cancelled."`
}

type cancelInput struct {
	httpapi.ByUUID
	Body *CancelRequest
}

func (in *cancelInput) command(ctx context.Context) (*Cancel, error) {
	body := cmp.Or(in.Body, &CancelRequest{})
	c := &Cancel{Command: saga.Command{BookingID: in.ID}, EvenIfStarted: httpapi.IsOperator(ctx), ExpectedRefund: body.ExpectedRefund}
	if c.Words = body.Reason; body.RefundPercent != nil {
		if c.AtLeast = *body.RefundPercent; !httpapi.IsOperator(ctx) {
			return nil, httpapi.Refuse(httpapi.Forbidden, "refundPercent is for operators")
		}
	}
	for _, item := range body.Items {
		c.Items = append(c.Items, events.CancelledItem(item))
	}
	if c.Items == nil {
		return c, nil
	}
	return c, refused(events.CheckCancelled(c.Items))
}

func (r routes) cancel(ctx context.Context, in *struct {
	httpapi.ByUUID
	Key  string `header:"Idempotency-Key" maxLength:"200"`
	Body *CancelRequest
}) (BookingView, error) {
	waitCtx, cancel := context.WithTimeout(ctx, outcomeWait)
	defer cancel()
	command, err := (&cancelInput{in.ByUUID, in.Body}).command(ctx)
	if err != nil {
		return BookingView{}, err
	}
	if command.Key = in.Key; in.Key == "" && command.Items != nil {
		return BookingView{}, httpapi.Invalid("header.Idempotency-Key", "is needed with items, since a repeat would cancel more")
	}
	b, err := r.ask(ctx, command)
	if err == nil {
		b = r.await(ctx, waitCtx, b, func(b *Booking) bool {
			return b.Status != Pending && b.Revision >= command.Booking.Revision && !b.Freeing
		})
	}
	return b.shownTo(ctx), err
}

func (r routes) previewWhole(ctx context.Context, in *httpapi.ByUUID) (Cancellation, error) {
	return r.preview(ctx, &cancelInput{ByUUID: *in})
}

func (r routes) preview(ctx context.Context, in *cancelInput) (Cancellation, error) {
	command, err := in.command(ctx)
	if err != nil {
		return Cancellation{}, err
	}
	b, err := r.find(ctx, in.ID)
	if err != nil {
		return Cancellation{}, err
	}
	announced, err := slots.Select(ctx, r.DB, "WHERE id = ANY($1)", b.slotIDs())
	s, now := &State{Slots: map[string]Slot{}}, time.Now()
	for _, slot := range announced {
		s.Slots[slot.ID] = slot
	}
	s.follow(&b, now) // on this copy, as the cancellation would first
	shown, refusal := Preview(b, command, now)
	return shown, cmp.Or(err, refused(refusal))
}

// RefundRequest is goodwill.
type RefundRequest struct {
	Amount int64  `json:"amount" minimum:"1" doc:"In minor units."`
	Reason string `json:"reason" minLength:"1" maxLength:"200"`
}

func (r routes) refund(ctx context.Context, in *struct {
	httpapi.ByUUID
	Key  string `header:"Idempotency-Key" required:"true" minLength:"1" maxLength:"200"`
	Body RefundRequest
}) (BookingView, error) {
	return r.show(ctx, &Goodwill{Command: saga.Command{BookingID: in.ID}, Key: in.Key, Amount: in.Body.Amount, Words: in.Body.Reason})
}

// ResolveRequest is an operator's decision.
type ResolveRequest struct {
	Attempt int    `json:"attempt,omitempty" minimum:"1" doc:"The review that is meant. It is needed once the booking has had more than one."`
	Action  string `json:"action" enum:"retry,settled" doc:"retry asks the gateway again. settled records that the step was done by hand."`
	Note    string `json:"note" required:"false" maxLength:"2000"`
}

func (r routes) resolve(ctx context.Context, in *struct {
	httpapi.ByUUID
	Body ResolveRequest
}) (BookingView, error) {
	return r.show(ctx, &Resolve{Command: saga.Command{BookingID: in.ID}, Attempt: in.Body.Attempt, Action: in.Body.Action, Note: in.Body.Note})
}

// CallOff is how far booking has come with a slot that is called off.
type CallOff struct {
	SlotID        string `json:"slotId"`
	RefundPercent int    `json:"refundPercent"`
	Done          bool   `json:"done" doc:"Every booking's items on the slot are cancelled. Their refunds follow."`
}

func (r routes) getCallOff(ctx context.Context, in *httpapi.ByID) (CallOff, error) {
	slot, err := slots.Get(ctx, r.DB, in.ID)
	if err == nil && !slot.CalledOff {
		err = pgx.ErrNoRows
	}
	return CallOff{slot.ID, slot.RefundPercent, slot.SweepStatus == ""}, httpapi.IfMissing(err, "CALL_OFF_NOT_FOUND")
}
