package payment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/stripe/stripe-go/v85"

	"github.com/pavane-saga/pavane/events"
)

// The keys of a booking's metadata that payment reads.
const (
	MetadataCustomer  = "stripeCustomer" // who holds the saved card
	MetadataReturnURL = "returnUrl"      // where 3-D Secure sends the customer back to
)

// The keys of the metadata that payment leaves on Stripe's objects.
const (
	BookingTag = "pavaneBookingId"
	keyTag     = "pavaneKey"
)

// gateway makes calls through stripe-go. Its client is nil if there is no key.
type gateway struct{ client *stripe.Client }

func newGateway(s Settings) gateway {
	if s.Key == "" {
		return gateway{}
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = s.Concurrency, s.Concurrency
	return gateway{stripe.NewClient(s.Key, stripe.WithBackends(stripe.NewBackendsWithConfig(&stripe.BackendConfig{
		URL:               optional(s.URL),
		HTTPClient:        &http.Client{Transport: transport},
		MaxNetworkRetries: new(int64(0)), // the job repeats
		EnableTelemetry:   new(false),
		LeveledLogger:     &stripe.LeveledLogger{Level: stripe.LevelNull}, // it would log client secrets
	})))}
}

func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// send returns an error if the call has no outcome yet.
func (g gateway) send(ctx context.Context, call Call, p *Payment) (Outcome, error) {
	switch {
	case g.client == nil && call.Operation == Create:
		return Outcome{Refusal: "card payments are not set up"}, nil
	case g.client == nil:
		return Outcome{}, errors.New("PAVANE_STRIPE_KEY is not set")
	}
	intents, keyed := g.client.V1PaymentIntents, stripe.Params{IdempotencyKey: &call.Key}
	var intent *stripe.PaymentIntent
	var err error
	switch call.Operation {
	case Create:
		return g.create(ctx, keyed, p)
	case Confirm:
		intent, err = intents.Confirm(ctx, p.IntentID,
			&stripe.PaymentIntentConfirmParams{Params: keyed, ReturnURL: optional(p.Facts.Metadata[MetadataReturnURL])})
	case Capture:
		intent, err = intents.Capture(ctx, p.IntentID, &stripe.PaymentIntentCaptureParams{Params: keyed})
	case Void:
		intent, err = intents.Cancel(ctx, p.IntentID, &stripe.PaymentIntentCancelParams{Params: keyed})
	case PollIntent:
		return g.readIntent(ctx, p, "")
	case Refund:
		return g.refund(ctx, call, p)
	case PollRefund:
		refund, err := g.client.V1Refunds.Retrieve(ctx, p.RefundID, nil)
		if err != nil {
			return Outcome{}, withoutSecrets(err)
		}
		return Outcome{Refund: refundOf(refund)}, nil
	}
	if err == nil {
		return Outcome{Intent: intentOf(intent)}, nil
	}
	refusal, err := refusalIn(err)
	if err != nil {
		return Outcome{}, err
	}
	return g.readIntent(ctx, p, refusal)
}

func (g gateway) create(ctx context.Context, keyed stripe.Params, p *Payment) (Outcome, error) {
	if refusal := checkCharge(p.Amount, p.Facts.Currency); refusal != "" {
		return Outcome{Refusal: refusal}, nil
	}
	intent, err := g.client.V1PaymentIntents.Create(ctx, &stripe.PaymentIntentCreateParams{
		Params: keyed, Amount: new(stripeAmount(p.Amount, p.Facts.Currency)), Currency: new(strings.ToLower(p.Facts.Currency)),
		CaptureMethod: new("manual"), PaymentMethodTypes: []*string{new("card")},
		PaymentMethod: p.Facts.PaymentMethod, Customer: optional(p.Facts.Metadata[MetadataCustomer]),
		Metadata: map[string]string{BookingTag: p.BookingID.String()},
	})
	if err != nil {
		refusal, err := refusalIn(err)
		return Outcome{Refusal: refusal}, err
	}
	return Outcome{Intent: intentOf(intent)}, nil
}

func (g gateway) readIntent(ctx context.Context, p *Payment, refusal string) (Outcome, error) {
	intent, err := g.client.V1PaymentIntents.Retrieve(ctx, p.IntentID, nil)
	if err != nil {
		return Outcome{}, withoutSecrets(err)
	}
	return Outcome{Intent: intentOf(intent), Refusal: refusal}, nil
}

func (g gateway) refund(ctx context.Context, call Call, p *Payment) (Outcome, error) {
	if call.LookFirst {
		if found, err := g.findRefund(ctx, call, p); err != nil || found.ID != "" {
			return Outcome{Refund: found}, err
		}
	}
	refund, err := g.client.V1Refunds.Create(ctx, &stripe.RefundCreateParams{
		Params: stripe.Params{IdempotencyKey: &call.Key}, PaymentIntent: &p.IntentID, Amount: new(stripeAmount(p.RefundDue, p.Facts.Currency)),
		Metadata: map[string]string{BookingTag: p.BookingID.String(), keyTag: call.Key},
	})
	if err == nil {
		return Outcome{Refund: refundOf(refund)}, nil
	}
	refusal, err := refusalIn(err)
	if err != nil {
		return Outcome{}, err
	}
	found, err := g.findRefund(ctx, call, p)
	return Outcome{Refund: found, Refusal: refusal}, err
}

// findRefund returns the refund of ours that stands, or else the failed one that this call made.
func (g gateway) findRefund(ctx context.Context, call Call, p *Payment) (found RefundState, _ error) {
	for refund, err := range g.client.V1Refunds.List(ctx, &stripe.RefundListParams{PaymentIntent: &p.IntentID}).All(ctx) {
		if err != nil {
			return RefundState{}, withoutSecrets(err)
		}
		switch state := refundOf(refund); {
		case state.Key != "" && state.Status != RefundFailed:
			return state, nil
		case state.Key == call.Key:
			found = state
		}
	}
	return found, nil
}

// refusalIn sorts a failed call. A refusal has words. A 500, which its key would only replay, has none.
// Anything else is still an error: the call may not have run, or may be running now.
func refusalIn(err error) (string, error) {
	if failure, ok := errors.AsType[*stripe.Error](err); ok && failure.Code != stripe.ErrorCodeRateLimit {
		switch failure.HTTPStatusCode {
		case http.StatusBadRequest, http.StatusPaymentRequired, http.StatusNotFound:
			return words(cmp.Or(failure.Msg, "the gateway refused")), nil
		case http.StatusInternalServerError:
			return "", nil
		}
	}
	return "", withoutSecrets(err)
}

// withoutSecrets is needed because a stripe.Error prints the intent, with its client secret, and may quote the key.
func withoutSecrets(err error) error {
	if failure, ok := errors.AsType[*stripe.Error](err); ok {
		return fmt.Errorf("the gateway answered %d %s (%s), request %s", failure.HTTPStatusCode,
			http.StatusText(failure.HTTPStatusCode), cmp.Or(string(failure.Code), string(failure.Type)), failure.RequestID)
	}
	return err
}

// words makes the gateway's text fit to store.
func words(text string) string { return events.Clip(strings.ReplaceAll(text, "\x00", "")) }

func intentOf(from *stripe.PaymentIntent) Intent {
	intent := Intent{ID: from.ID, Status: IntentStatus(from.Status), ClientSecret: from.ClientSecret}
	if from.NextAction != nil && from.NextAction.RedirectToURL != nil {
		intent.RedirectURL = from.NextAction.RedirectToURL.URL
	}
	if from.LastPaymentError != nil {
		intent.Decline = words(from.LastPaymentError.Msg)
	}
	return intent
}

func refundOf(from *stripe.Refund) RefundState {
	refund := RefundState{ID: from.ID, Status: RefundPending, Key: from.Metadata[keyTag]}
	switch from.Status {
	case stripe.RefundStatusSucceeded:
		refund.Status = RefundSucceeded
	case stripe.RefundStatusFailed, stripe.RefundStatusCanceled:
		refund.Status, refund.Failure = RefundFailed, words("the refund failed: "+cmp.Or(string(from.FailureReason), string(from.Status)))
	}
	return refund
}
