// Package payment authorizes, captures, voids and refunds cards through Stripe.
//
// Events only record what is wanted. A job then moves the gateway toward it: it gives an Attempt, makes
// the Call that comes back, gives the Answer, and goes on until an Attempt returns no call.
package payment

import (
	"errors"
	"net/url"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/migrations"
	"github.com/pavane-saga/pavane/saga"
)

// Settings say how to reach Stripe.
type Settings struct {
	Key            string        `name:"stripe-key" env:"PAVANE_STRIPE_KEY" placeholder:"KEY" help:"Stripe's secret key. Without it, card bookings fail."`
	URL            string        `name:"stripe-url" env:"PAVANE_STRIPE_URL" placeholder:"URL" help:"Stripe's API, if it is not at its usual address."`
	WebhookSecrets []string      `name:"stripe-webhook-secret" env:"PAVANE_STRIPE_WEBHOOK_SECRET" placeholder:"SECRET" help:"The secrets that may sign Stripe's webhooks."`
	Poll           time.Duration `name:"stripe-poll" env:"PAVANE_STRIPE_POLL" default:"5s" help:"The shortest pause between looks at a 3-D Secure challenge or a pending refund."`
	Concurrency    int           `name:"stripe-concurrency" env:"PAVANE_STRIPE_CONCURRENCY" default:"400" help:"How many calls to Stripe one process makes at once."`
	Rate           int           `name:"stripe-rate" env:"PAVANE_STRIPE_RATE" placeholder:"N" help:"Calls to Stripe a second, from all replicas together. By default 100 with a live key, 25 with a test key, and any number to the test gateway."`
}

// New returns the service.
func New(settings Settings) saga.Service[State] {
	authorized, actionRequired, failed := &events.PaymentAuthorized{}, &events.PaymentActionRequired{}, &events.PaymentFailed{}
	captured, captureFailed, cancelled := &events.PaymentCaptured{}, &events.CaptureFailed{}, &events.PaymentCancelled{}
	refunded, refundFailed, disputed := &events.PaymentRefunded{}, &events.RefundFailed{}, &events.PaymentDisputed{}
	return saga.Service[State]{
		Name:       "payment",
		Migrations: migrations.For("payment"),
		UsesJobs:   true,
		Cares:      byCard,
		Load:       load,
		Erase:      erase,
		Rules: []saga.Rule[State]{
			onNews(wantAuthorization, authorized),
			onNews(abandon),
			onNews(wantCapture, captured).MayWait(),
			onNews(undoFailed, cancelled),
			onNews(undoCancelled, cancelled, captured, refunded, disputed),
			onNews(revise[*events.BookingAmended], cancelled, captured, refunded, disputed),
			onNews(resume, refunded, refundFailed),
			onNews(notice, authorized, refunded, refundFailed, disputed),
			onNews(refresh),
			saga.On(attempt, failed),
			saga.On(answer, actionRequired, authorized, failed, cancelled, captured, captureFailed, refunded, refundFailed, disputed),
		},
		Adoptions: []saga.Rule[State]{
			onRecall(adoptChallenge), onRecall(adoptAuthorized), onRecall(adoptFailed), onRecall(adoptCancelled),
			onRecall(adoptCaptured, refunded), onRecall(adoptCaptureFailed),
			onRecall(adoptRefunded, captured, refunded), onRecall(adoptRefundFailed, captured), onRecall(adoptDisputed, captured),
		},
		Setup: func(rt *saga.Runtime) error {
			if err := settings.check(); err != nil {
				return err
			}
			stripe := newGateway(settings, newTransport(settings, rt.DB), newFaultLog(rt.Log, rt.Metrics))
			saga.Work(rt, settings.workers(), &worker{rt: rt, gateway: stripe, poll: settings.Poll})
			routes{rt, settings.WebhookSecrets}.register()
			serveAudit(rt)
			comparer{rt, stripe}.register()
			rt.Go(dater{rt, stripe}.run)
			if stripe.client != nil {
				rt.Every(5*time.Second, "void forgotten intents", (&strays{Runtime: rt, gateway: stripe, suspects: map[string]uuid.UUID{}}).sweep)
			}
			return nil
		},
	}
}

func byCard(e events.Event) bool { return e.(events.Carrier).Known().ByCard() }

func (s Settings) check() error {
	address, err := url.Parse(s.URL)
	switch {
	case s.URL != "" && (err != nil || address.Host == "" || address.Scheme != "https" && address.Scheme != "http"):
		return errors.New("PAVANE_STRIPE_URL must be an http or https URL")
	case s.URL != "" && address.Scheme != "https" && !strings.Contains(s.Key, "_test_") && s.Key != "":
		return errors.New("PAVANE_STRIPE_URL is plain http, as the test gateway's is, and PAVANE_STRIPE_KEY is not a test key; unset the URL to reach Stripe")
	case s.Poll <= 0:
		return errors.New("PAVANE_STRIPE_POLL must be positive")
	case s.Rate < 0:
		return errors.New("PAVANE_STRIPE_RATE must be positive")
	case s.Concurrency < 1 || s.Concurrency > 10_000:
		return errors.New("PAVANE_STRIPE_CONCURRENCY must be 1 to 10000")
	}
	return nil
}
