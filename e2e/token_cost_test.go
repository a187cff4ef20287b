package e2e

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
	"github.com/google/uuid"

	. "github.com/pavane-saga/pavane/e2e/harness"
	"github.com/pavane-saga/pavane/httpapi"
	"github.com/pavane-saga/pavane/internal/system/embedded/issuer"
	"github.com/pavane-saga/pavane/services/booking"
)

const callsOfAToken = 20

// BenchmarkTokenAgainstKey makes each call twice, with a customer's token and with the client key, one call at a time.
// It calls the services' process itself, since a proxy's cost would make the difference look smaller.
func BenchmarkTokenAgainstKey(b *testing.B) {
	newToken, withIssuer := startRSAIssuer(b)
	_, withRedis := startRedis(b)
	shop := New(b, Options{Env: []string{withIssuer, withRedis, "PAVANE_CUSTOMER_RATE_LIMIT=1000000", "PAVANE_FRAUD_VELOCITY_LIMIT=0"}}).Shop(b)
	var slot string
	for range 10 {
		slot = shop.Slot(1e6)
	}
	type customer struct {
		user string
		held uuid.UUID
	}
	customers := make([]customer, 100)
	for i := range customers {
		user := shop.User(1e9)
		customers[i] = customer{user, Must(shop.Book(booking.BookRequest{UserID: user, SlotID: slot, Quantity: 1, HoldSeconds: 300}))(b).ID}
	}
	api := shop.Processes("")[0].URL() + httpapi.Prefix
	const onePlace = `{"userId": "USER", "slotId": "SLOT", "quantity": 1}`
	for _, route := range []struct{ name, method, path, body string }{
		{"me", http.MethodGet, "/me", ""},
		{"read a booking", http.MethodGet, "/bookings/HELD", ""},
		{"list slots", http.MethodGet, "/slots", ""},
		{"quote", http.MethodPost, "/quotes", onePlace},
		{"extend", http.MethodPost, "/bookings/HELD/extend", `{"holdSeconds": 600}`},
		{"book", http.MethodPost, "/bookings", onePlace},
	} {
		b.Run(route.name, func(b *testing.B) {
			var key, first, known []time.Duration
			for visit := 0; b.Loop(); visit++ {
				c := customers[visit%len(customers)]
				token, own := newToken(c.user), strings.NewReplacer("USER", c.user, "HELD", c.held.String(), "SLOT", slot)
				call := func(credential string) time.Duration {
					return timeCall(b, credential, route.method, api+own.Replace(route.path), own.Replace(route.body))
				}
				call(shop.Client.Key) // so that waking the process and reading the rows for the first time fall on neither
				first = append(first, call(token))
				for i := range callsOfAToken - 1 {
					if i%2 == 0 { // each goes first in turn
						key, known = append(key, call(shop.Client.Key)), append(known, call(token))
					} else {
						known, key = append(known, call(token)), append(key, call(shop.Client.Key))
					}
				}
			}
			withKey, withFirst, withKnown := medianMicros(key), medianMicros(first), medianMicros(known)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(withKey, "µs-key")
			b.ReportMetric(withKnown, "µs-token")
			b.ReportMetric(withFirst, "µs-token-first")
			b.ReportMetric(100*((withFirst+(callsOfAToken-1)*withKnown)/callsOfAToken/withKey-1), "%-more")
		})
	}
}

func timeCall(b *testing.B, credential, method, url, body string) time.Duration {
	request := Must(http.NewRequest(method, url, strings.NewReader(body)))(b)
	request.Header = http.Header{"Authorization": {"Bearer " + credential}, "Content-Type": {"application/json"}}
	start := time.Now()
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		b.Fatal(err)
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	took := time.Since(start)
	if err != nil || response.StatusCode > http.StatusCreated {
		b.Fatalf("%s %s: %s %s, %v", method, url, response.Status, answer, err)
	}
	return took
}

func medianMicros(times []time.Duration) float64 {
	slices.Sort(times)
	return float64(times[len(times)/2]) / float64(time.Microsecond)
}

// startRSAIssuer gives tokens like most issuers': RS256, and about 800 bytes long. It returns the setting that trusts it.
func startRSAIssuer(b *testing.B) (newToken func(user string) string, setting string) {
	key := jose.JSONWebKey{Key: Must(rsa.GenerateKey(rand.Reader, 2048))(b), KeyID: rand.Text()}
	signer := Must(jose.NewSigner(jose.SigningKey{Algorithm: jose.RS256, Key: key}, nil))(b)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/keys" {
			_ = json.NewEncoder(w).Encode(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{key.Public()}})
			return
		}
		fmt.Fprintf(w, `{"issuer": "http://%s", "jwks_uri": "http://%[1]s/keys"}`, r.Host)
	}))
	b.Cleanup(server.Close)
	type scoped struct {
		jwt.Claims
		Scope string `json:"scope"`
	}
	return func(user string) string {
		return Must(jwt.Signed(signer).Claims(scoped{jwt.Claims{
			Issuer: server.URL, Audience: jwt.Audience{issuer.Audience}, Subject: user, ID: uuid.NewString(),
			IssuedAt: jwt.NewNumericDate(time.Now()), Expiry: jwt.NewNumericDate(time.Now().Add(time.Hour)),
		}, "openid profile email offline_access bookings:read bookings:write payments:read wallets:read contacts:write"}).Serialize())(b)
	}, "PAVANE_OIDC_ISSUER=" + server.URL
}
