package e2e

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stripe/stripe-go/v85"

	. "github.com/pavane-saga/pavane/e2e/harness"
	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/httpapi"
	"github.com/pavane-saga/pavane/internal/system/client"
	"github.com/pavane-saga/pavane/internal/system/embedded/gateway"
	"github.com/pavane-saga/pavane/services/payment"
	"github.com/pavane-saga/pavane/services/tracker"
)

// The parts share one system, which gets no webhooks, and run in turn. The last checks every call of the others.
func TestCardPaymentsWithoutWebhooks(t *testing.T) {
	t.Parallel()
	s := New(t, Options{Env: []string{"PAVANE_STRIPE_POLL=200ms", "PAVANE_STRIPE_RATE=25"}})
	s.Gateway.SetRateLimits(25, 25)
	s.Gateway.SetWebhooks(false)
	var mu sync.Mutex
	var calls []gateway.Request
	s.Gateway.Watch(func(r gateway.Request) {
		mu.Lock()
		defer mu.Unlock()
		calls = append(calls, r)
	})
	t.Run("a rush keeps to a sandbox's rate limit", func(t *testing.T) { rushIsPaced(t, s) })
	t.Run("a refund at the gateway is not made again", func(t *testing.T) { unheardRefundIsNotRepeated(t, s) })
	t.Run("a dispute is found when a refund is refused", func(t *testing.T) { unheardDisputeIsFound(t, s) })
	t.Run("no intent is started past the deadline", func(t *testing.T) { nothingStartsPastTheDeadline(t, s) })
	t.Run("the audit finds each difference from Stripe", func(t *testing.T) { auditFindsDifferences(t, s) })
	t.Run("stripe-mock takes every call", func(t *testing.T) {
		mock := startStripeMock(t)
		for _, card := range []string{gateway.CardSaved, gateway.ConfirmationToken(gateway.CardThreeDSecure)} {
			p := newPurchase(t, s, card, 100)
			p.request.Metadata = map[string]string{payment.MetadataCustomer: gateway.CustomerSaved, payment.MetadataReturnURL: s.Client.URL}
			if p.start(); card == gateway.CardSaved {
				p.Await(p.id, tracker.Completed)
				continue
			}
			Check(t, s.Gateway.FailChallenge(p.awaitChallenge().PaymentID))
			p.Await(p.id, tracker.Failed)
		}
		newest := Read[httpapi.Page[payment.Comparison]](s.Shop(t), "/audit/payment/intents?limit=1")
		Read[httpapi.Page[payment.Comparison]](s.Shop(t), "/audit/payment/intents?cursor="+*newest.NextCursor)
		mu.Lock()
		made := slices.Clone(calls)
		mu.Unlock()
		mock.takes(t, made)
	})
}

// Unpaced, these 60 calls would come at once.
func rushIsPaced(t *testing.T, s *System) {
	var rush []purchase
	for range 20 {
		rush = append(rush, newPurchase(t, s, gateway.CardVisa, 100))
	}
	for _, p := range rush {
		p.start()
	}
	for _, p := range rush {
		p.ends(tracker.Completed, payment.Captured, Price)
	}
	if counts := s.Gateway.Counts(); counts.Limited > 2 { // a busy machine may bunch a few
		t.Errorf("%d of %d calls got 429", counts.Limited, counts.Calls)
	}
}

func unheardRefundIsNotRepeated(t *testing.T, s *System) {
	for byHand, want := range map[int64][]int64{500: {500}, 200: {200, 300}, 700: {700}} {
		p := newPurchase(t, s, gateway.CardVisa, 50)
		p.complete()
		Must(s.Gateway.RefundByHand(p.intentID(), byHand))(t)
		p.cancel()
		p.agrees(Price - max(byHand, 500))
		p.refundsAtGateway(want...)
	}
}

func unheardDisputeIsFound(t *testing.T, s *System) {
	p := newPurchase(t, s, gateway.CardVisa, 50)
	p.complete()
	Check(t, s.Gateway.Dispute(p.intentID(), Price))
	p.cancel()
	p.agrees(0)
	Check(t, s.Gateway.CloseDispute(p.intentID(), true))
	p.ends(tracker.Cancelled, payment.Refunded, 500)
}

// The test stands in for a booking service whose own expiry is late.
func nothingStartsPastTheDeadline(t *testing.T, s *System) {
	p := newPurchase(t, s, gateway.CardVisa, 100)
	p.request.DiscountedSubtotal = Price
	Check(t, s.Publish(t.Context(), &events.BookingCreated{Facts: p.request.Facts, ExpiresAt: new(time.Now())}))
	view := p.awaitPayment("failed", func(v payment.PaymentView) bool { return v.Status == payment.Failed })
	if view.Reason != events.PaymentUnavailable || len(p.Intents(p.id)) > 0 {
		t.Errorf("it failed as %s, and the gateway has %+v", view.Reason, p.Intents(p.id))
	}
}

func auditFindsDifferences(t *testing.T, s *System) {
	shop, db := s.Shop(t), s.DB(t, "payment")
	Check(t, s.Audit(t.Context()))
	shop.Pavane("audit", "--gateway")

	var made []purchase
	for range 5 {
		p := newPurchase(t, s, gateway.CardVisa, 100)
		p.complete()
		made = append(made, p)
	}
	refunded, disputed, overstated, unknown, forgotten := made[0], made[1], made[2], made[3], made[4]
	Must(s.Gateway.RefundByHand(refunded.intentID(), 250))(t)
	Check(t, s.Gateway.Dispute(disputed.intentID(), 600))
	if result := shop.Try("", "audit"); result.Code != 0 {
		t.Errorf("Pavane's own records should still agree: %+v", result)
	}
	for id, change := range map[uuid.UUID]string{
		overstated.id: "UPDATE payments SET captured = 900", unknown.id: "UPDATE payments SET intent_id = 'pi_unknown'", forgotten.id: "DELETE FROM payments",
	} {
		Must(db.Exec(t.Context(), change+" WHERE booking_id = $1", id))(t)
	}
	result := shop.Try("", "audit", "--gateway-since", "1h")
	for id, want := range map[uuid.UUID]string{
		refunded.id:   "what is refunded is 2.50 EUR at Stripe, and 0.00 EUR here",
		disputed.id:   "what is disputed is 6.00 EUR at Stripe, and 0.00 EUR here",
		overstated.id: "what is captured is 10.00 EUR at Stripe, and 9.00 EUR here",
		unknown.id:    "pi_unknown: Stripe has no such intent",
		forgotten.id:  "Stripe keeps 10.00 EUR of it, and no payment has it",
	} {
		if !slices.ContainsFunc(strings.Split(result.Stdout, "\n"), func(line string) bool {
			return strings.Contains(line, id.String()+": gateway") && strings.Contains(line, want)
		}) || result.Code != 1 {
			t.Errorf("exit code %d, and no finding %q for %s in:\n%s", result.Code, want, id, result.Stdout)
		}
	}

	for p, paid := range map[purchase]int64{refunded: 750, disputed: 400} {
		Must(client.Post[payment.PaymentView](t.Context(), s.Operator, "/payments/"+p.id.String()+"/refresh", "", nil))(t)
		p.agrees(paid)
	}
}

// stripeMock checks calls against Stripe's own description of its API. It keeps no state, so it cannot answer them.
type stripeMock struct {
	client  *http.Client
	version string
}

var describedVersion = regexp.MustCompile(`OpenAPI specification '(.+?)'`)

func startStripeMock(t *testing.T) stripeMock {
	sockets := Must(os.MkdirTemp("", "mock"))(t) // a socket's path must be short
	socket := filepath.Join(sockets, "http")
	cmd := exec.Command(Need(t, "stripe-mock"), "-http-unix", socket, "-https-unix", filepath.Join(sockets, "https"), "-strict-version-check")
	Check(t, cmd.Start())
	t.Cleanup(func() {
		Check(t, cmd.Process.Kill())
		_ = cmd.Wait() // it was killed
		Check(t, os.RemoveAll(sockets))
	})
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	}
	mock := stripeMock{&http.Client{Transport: &http.Transport{DialContext: dial}}, "unknown"}
	Eventually(t, func() error {
		err := mock.check(t, gateway.Request{Method: http.MethodGet, Path: "/v1/refunds"})
		if named := describedVersion.FindStringSubmatch(fmt.Sprint(err)); named != nil {
			mock.version, err = named[1], nil
		}
		return err
	})
	if filepath.Ext(mock.version) != filepath.Ext(stripe.APIVersion) { // within one release, versions only add
		t.Fatalf("stripe-mock describes the API %s, and stripe-go calls %s", mock.version, stripe.APIVersion)
	}
	return mock
}

func (m stripeMock) check(t *testing.T, call gateway.Request) error {
	address, body := "http://localhost"+call.Path, call.Form.Encode()
	if call.Method == http.MethodGet {
		address, body = address+"?"+body, ""
	}
	request := Must(http.NewRequestWithContext(t.Context(), call.Method, address, strings.NewReader(body)))(t)
	request.Header = http.Header{"Authorization": {"Bearer sk_test_1"}, "Content-Type": {"application/x-www-form-urlencoded"}, "Stripe-Version": {m.version}}
	response, err := m.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s %s with %v: %s", call.Method, call.Path, call.Form, answer)
	}
	return err
}

// parametersSent has each of payment's calls, with every parameter that it may have.
var parametersSent = map[gateway.Operation]string{
	gateway.CreateIntent: "amount automatic_payment_methods[allow_redirects] automatic_payment_methods[enabled] capture_method currency customer " +
		"metadata[pavaneBookingId] payment_method",
	gateway.ConfirmIntent:  "confirmation_token return_url",
	gateway.RetrieveIntent: "expand[0]",
	gateway.CaptureIntent:  "",
	gateway.CancelIntent:   "",
	gateway.ListIntents:    "created[gte] expand[0] limit starting_after",
	gateway.CreateRefund:   "amount metadata[pavaneBookingId] metadata[pavaneKey] payment_intent",
	gateway.ListRefunds:    "limit payment_intent",
	gateway.ListDisputes:   "payment_intent",
}

func (m stripeMock) takes(t *testing.T, calls []gateway.Request) {
	names := map[gateway.Operation][]string{}
	for _, call := range calls {
		if err := m.check(t, call); err != nil {
			t.Error(err)
		}
		if call.Version != stripe.APIVersion {
			t.Errorf("%+v has another version than %s", call, stripe.APIVersion)
		}
		names[call.Operation] = slices.AppendSeq(names[call.Operation], maps.Keys(call.Form))
	}
	checked := map[gateway.Operation]string{}
	for operation, all := range names {
		slices.Sort(all)
		checked[operation] = strings.Join(slices.Compact(all), " ")
	}
	if !maps.Equal(checked, parametersSent) {
		t.Errorf("the calls that were checked are\n%q, and payment's are\n%q", checked, parametersSent)
	}
	misspelt := calls[0]
	misspelt.Form = maps.Clone(misspelt.Form)
	misspelt.Form.Set("capture_metod", "manual")
	if m.check(t, misspelt) == nil {
		t.Error("stripe-mock takes a misspelt parameter")
	}
}
