package payment

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stripe/stripe-go/v85"
)

func TestOnlyARefusalOrA500EndsACall(t *testing.T) {
	for status, ends := range map[int]bool{400: true, 402: true, 404: true, 500: true, 401: false, 403: false, 409: false, 429: false, 502: false, 503: false} {
		failure := &stripe.Error{HTTPStatusCode: status, Msg: "about sk_test_1", PaymentIntent: &stripe.PaymentIntent{ClientSecret: "pi_1_secret"}}
		refusal, err := refusalIn(failure)
		if (err == nil) != ends || (refusal != "") != (ends && status != 500) {
			t.Errorf("%d gives the refusal %q and the error %v", status, refusal, err)
		}
		if err != nil && (strings.Contains(err.Error(), "pi_1_secret") || strings.Contains(err.Error(), "sk_test_1")) {
			t.Errorf("%d would log a secret: %v", status, err)
		}
	}
}

func TestATotalThatStripesUnitsCannotHoldIsRefused(t *testing.T) {
	for _, c := range []struct {
		total    int64
		currency string
		refused  bool
	}{{5050, "MGA", true}, {5000, "MGA", false}, {5050, "EUR", false}, {math.MaxInt64/100 + 1, "ISK", true}} {
		if refusal := checkCharge(c.total, c.currency); (refusal != "") != c.refused {
			t.Errorf("%d %s: refusal = %q", c.total, c.currency, refusal)
		}
	}
	if got := stripeAmount(1, "MGA"); got != 1 {
		t.Errorf("a refund of a hundredth of an ariary is sent as %d, want 1", got)
	}
}

func TestALiveKeyIsNeverSentInTheClear(t *testing.T) {
	for _, c := range []struct {
		key, url string
		refused  bool
	}{
		{"sk_live_1", "", false}, {"sk_live_1", "https://127.0.0.1:1", false}, {"sk_test_1", "http://127.0.0.1:1", false},
		{"sk_live_1", "http://127.0.0.1:1", true}, {"rk_live_1", "http://127.0.0.1:1", true}, {"sk_test_1", "127.0.0.1:1", true},
	} {
		if err := (Settings{Key: c.key, URL: c.url, Poll: time.Second, Concurrency: 1}).check(); (err != nil) != c.refused {
			t.Errorf("%s at %q: %v", c.key, c.url, err)
		}
	}
}
