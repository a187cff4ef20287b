package payment

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/stripe/stripe-go/v85"
	"github.com/stripe/stripe-go/v85/webhook"

	"github.com/pavane-saga/pavane/httpapi"
	"github.com/pavane-saga/pavane/saga"
)

func (r routes) webhook(ctx context.Context, in *struct {
	Signature string `header:"Stripe-Signature"`
	RawBody   []byte `contentType:"application/json"`
}) (*struct{}, error) {
	signed := func(secret string) bool {
		secret = strings.TrimSpace(secret)
		return secret != "" && webhook.ValidatePayload(in.RawBody, in.Signature, secret) == nil
	}
	if !slices.ContainsFunc(r.webhookSecrets, signed) {
		return nil, httpapi.Refuse("BAD_SIGNATURE",
			"Stripe-Signature is missing, over five minutes old, or not made with PAVANE_STRIPE_WEBHOOK_SECRET")
	}
	notice, err := readNotice(in.RawBody)
	if err != nil {
		return nil, httpapi.Invalid("body", "is not a Stripe event")
	}
	if notice.Outcome.Intent.ID == "" {
		return nil, nil
	}
	if notice.BookingID == uuid.Nil { // a dispute, or a refund from the dashboard, names only its intent
		err = r.DB.QueryRow(ctx, "SELECT booking_id FROM payments WHERE intent_id = $1 AND intent_id <> ''", words(notice.Outcome.Intent.ID)).Scan(&notice.BookingID)
		if errors.Is(err, pgx.ErrNoRows) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
	}
	return nil, r.Call(ctx, notice)
}

// readNotice returns no intent for an event that is of no use.
// It takes any API version, since it needs only fields that they all have.
func readNotice(body []byte) (*Notice, error) {
	var event struct {
		Type stripe.EventType
		Data struct{ Object json.RawMessage }
	}
	if err := json.Unmarshal(body, &event); err != nil {
		return nil, err
	}
	switch event.Type {
	case stripe.EventTypePaymentIntentAmountCapturableUpdated, stripe.EventTypePaymentIntentPaymentFailed, stripe.EventTypePaymentIntentCanceled:
		var intent stripe.PaymentIntent
		err := json.Unmarshal(event.Data.Object, &intent)
		return noticeFor(intent.Metadata, Outcome{Intent: intentOf(&intent)}), err
	case stripe.EventTypeRefundCreated, stripe.EventTypeRefundUpdated, stripe.EventTypeRefundFailed:
		var refund stripe.Refund
		err := json.Unmarshal(event.Data.Object, &refund)
		return noticeFor(refund.Metadata, Outcome{Intent: intentNamed(refund.PaymentIntent), Refunds: []RefundState{refundOf(&refund)}}), err
	case stripe.EventTypeChargeDisputeCreated, stripe.EventTypeChargeDisputeUpdated, stripe.EventTypeChargeDisputeClosed,
		stripe.EventTypeChargeDisputeFundsWithdrawn, stripe.EventTypeChargeDisputeFundsReinstated:
		var dispute stripe.Dispute
		err := json.Unmarshal(event.Data.Object, &dispute)
		return noticeFor(nil, Outcome{Intent: intentNamed(dispute.PaymentIntent), Disputes: disputesOf(&dispute)}), err
	}
	return &Notice{}, nil
}

func noticeFor(metadata map[string]string, shown Outcome) *Notice {
	return &Notice{saga.Command{BookingID: bookingIn(metadata)}, shown}
}

// bookingIn returns the booking that payment has tagged an object with, or uuid.Nil.
func bookingIn(metadata map[string]string) uuid.UUID {
	id, err := uuid.Parse(metadata[BookingTag])
	if err != nil {
		return uuid.Nil
	}
	return id
}

func intentNamed(by *stripe.PaymentIntent) Intent {
	if by == nil {
		return Intent{}
	}
	return Intent{ID: by.ID}
}
