package payment

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/stripe/stripe-go/v85"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/httpapi"
	"github.com/pavane-saga/pavane/internal/base/money"
	"github.com/pavane-saga/pavane/saga"
)

// Comparison is one of Stripe's intents, held against the payment of the booking that it names.
type Comparison struct {
	BookingID   uuid.UUID `json:"bookingId"`
	PaymentID   string    `json:"paymentId"`
	Current     bool      `json:"current,omitempty" doc:"It is the payment's own intent, and not an earlier or a spare one."`
	InFlight    bool      `json:"inFlight,omitempty" doc:"Payment is at work on it, so it was not judged."`
	Differences []string  `json:"differences,omitempty"`
}

// comparer serves what "pavane audit --gateway" reads. Its calls to Stripe take their turns like any other.
type comparer struct {
	*saga.Runtime
	gateway gateway
}

func (c comparer) register() {
	httpapi.Handle(c.API, httpapi.Support, "GET /audit/payment/intents", "Hold a page of Stripe's intents against the payments, newest first", c.page)
	httpapi.Handle(c.API, httpapi.Support, "GET /audit/payment/intents/{paymentId}", "Hold one intent against its payment", c.one)
}

// page may have no items and not be the last, since it leaves out the intents that are not Pavane's.
func (c comparer) page(ctx context.Context, q *struct {
	httpapi.PageQuery
	From time.Time `query:"from" doc:"Only intents created at or after this time."`
}) (page httpapi.Page[Comparison], err error) {
	if c.gateway.client == nil {
		return page, unasked(errNoKey)
	}
	params := &stripe.PaymentIntentListParams{
		ListParams: stripe.ListParams{Limit: new(int64(min(q.Limit, pageSize))), StartingAfter: optional(q.Cursor)},
		Expand:     []*string{new("data.latest_charge")},
	}
	if !q.From.IsZero() {
		params.CreatedRange = &stripe.RangeQueryParams{GreaterThanOrEqual: q.From.Unix()}
	}
	list := c.gateway.client.V1PaymentIntents.List(ctx, params)
	if failure, ok := errors.AsType[*stripe.Error](list.Err()); ok && failure.Param == "starting_after" {
		return page, httpapi.Invalid("query.cursor", "is not a nextCursor of this list")
	} else if list.Err() != nil {
		return page, unasked(list.Err())
	}
	intents := list.Data()
	if list.Meta().HasMore {
		page.NextCursor = &intents[len(intents)-1].ID
	}
	ids := make([]uuid.UUID, len(intents))
	for i, intent := range intents {
		ids[i] = bookingIn(intent.Metadata)
	}
	byBooking, err := paymentsOf(ctx, c.DB, ids)
	if err != nil {
		return page, err
	}
	page.Items = []Comparison{}
	for i, intent := range intents {
		if ids[i] == uuid.Nil {
			continue
		}
		comparison, err := c.compare(ctx, ids[i], byBooking[ids[i]], intent)
		if err != nil {
			return page, err
		}
		page.Items = append(page.Items, comparison)
	}
	return page, nil
}

func paymentsOf(ctx context.Context, db saga.Querier, bookingIDs []uuid.UUID) (map[uuid.UUID]Payment, error) {
	rows, err := payments.Select(ctx, db, "WHERE booking_id = ANY($1)", bookingIDs)
	byBooking := map[uuid.UUID]Payment{}
	for _, p := range rows {
		byBooking[p.BookingID] = p
	}
	return byBooking, err
}

// one reads the payment before and after the intent, so that it can tell work in progress from a difference.
func (c comparer) one(ctx context.Context, in *struct {
	PaymentID string `path:"paymentId" maxLength:"255" pattern:"^[A-Za-z0-9_]+$"`
}) (Comparison, error) {
	if c.gateway.client == nil {
		return Comparison{}, unasked(errNoKey)
	}
	before, err := payments.Select(ctx, c.DB, "WHERE intent_id = $1 AND intent_id <> ''", in.PaymentID)
	if err != nil {
		return Comparison{}, err
	}
	intent, err := c.gateway.client.V1PaymentIntents.Retrieve(ctx, in.PaymentID, &stripe.PaymentIntentRetrieveParams{Expand: []*string{new("latest_charge")}})
	failure, answered := errors.AsType[*stripe.Error](err)
	switch missing := answered && failure.HTTPStatusCode == http.StatusNotFound; {
	case missing && len(before) == 0:
		return Comparison{}, httpapi.Refuse("PAYMENT_NOT_FOUND", "neither Stripe nor Pavane has this intent")
	case missing:
		return Comparison{BookingID: before[0].BookingID, PaymentID: in.PaymentID, Current: true, Differences: []string{"Stripe has no such intent"}}, nil
	case err != nil:
		return Comparison{}, unasked(err)
	case len(before) == 0:
		return c.compare(ctx, bookingIn(intent.Metadata), Payment{}, intent)
	}
	comparison, err := c.compare(ctx, before[0].BookingID, before[0], intent)
	if err != nil {
		return Comparison{}, err
	}
	after, err := payments.Get(ctx, c.DB, before[0].BookingID)
	if !reflect.DeepEqual(before[0], after) {
		comparison.InFlight, comparison.Differences = true, nil
	}
	return comparison, err
}

func unasked(err error) error {
	return httpapi.Refuse(events.PaymentUnavailable, "Stripe cannot be asked: %v", withoutSecrets(err))
}

func (c comparer) compare(ctx context.Context, id uuid.UUID, p Payment, intent *stripe.PaymentIntent) (Comparison, error) {
	shown := chargeState{Intent: intentOf(intent), Currency: strings.ToUpper(string(intent.Currency)), Amount: amountOf(intent.Amount, intent.Currency)}
	if charge := intent.LatestCharge; charge != nil {
		shown.Refunded = amountOf(charge.AmountRefunded, intent.Currency)
		var listed Outcome
		if charge.Disputed {
			if err := c.gateway.readDisputes(ctx, intent.ID, &listed); err != nil {
				return Comparison{}, unasked(err)
			}
		}
		shown.Disputed = (&Books{Disputes: listed.Disputes}).disputed()
	}
	comparison := Comparison{BookingID: id, PaymentID: intent.ID, Current: p.IntentID == intent.ID}
	switch {
	case !comparison.Current:
		comparison.Differences = shown.strays()
	case p.underWay().presses():
		comparison.InFlight = true
	default:
		comparison.Differences = shown.differences(p.withBooks())
	}
	return comparison, nil
}

// chargeState is what Stripe has of an intent in all. Refunded counts refunds that are pending.
type chargeState struct {
	Intent
	Currency                   string
	Amount, Refunded, Disputed int64
}

func (i Intent) isOpen() bool {
	return i.Status == IntentHeld || i.Status == IntentChallenged || i.Status == IntentProcessing
}

// strays judges an intent that no payment has. One that a 500 left, or an earlier payment of a hold, takes no money.
func (s chargeState) strays() []string {
	switch {
	case s.isOpen():
		return []string{fmt.Sprintf("Stripe has it open for %s, and no payment has it", money.Format(s.Amount, s.Currency))}
	case s.Captured != s.Refunded+s.Disputed:
		return []string{fmt.Sprintf("Stripe keeps %s of it, and no payment has it", money.Format(s.Captured-s.Refunded-s.Disputed, s.Currency))}
	}
	return nil
}

func (s chargeState) differences(p Payment) (found []string) {
	differ := func(what string, atStripe, here int64) {
		if atStripe != here || s.Currency != p.Facts.Currency {
			found = append(found, fmt.Sprintf("%s is %s at Stripe, and %s here", what, money.Format(atStripe, s.Currency), money.Format(here, p.Facts.Currency)))
		}
	}
	differ("the amount", s.Amount, chargeFor(p.Amount, p.Facts.Currency))
	if p.Status == Initiated || p.Paused == Capture { // polling or the review will tell
		return found
	}
	captured, held, heldHere := p.Captured, int64(0), int64(0)
	if p.CapturedByHand {
		captured = 0
	}
	if s.Status == IntentHeld {
		held = s.Amount
	}
	if p.Status == Authorized {
		heldHere = chargeFor(p.Authorized, p.Facts.Currency)
	}
	differ("what is held", held, heldHere)
	differ("what is captured", s.Captured, captured)
	differ("what is refunded", s.Refunded, p.Captured-p.refundable())
	differ("what is disputed", s.Disputed, p.disputed())
	return found
}
