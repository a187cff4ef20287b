package e2e

import (
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	. "github.com/pavane-saga/pavane/e2e/harness"
	"github.com/pavane-saga/pavane/internal/system/client"
	"github.com/pavane-saga/pavane/internal/system/embedded/child"
	"github.com/pavane-saga/pavane/services/booking"
)

// startRedis returns a new server, and the setting that names it.
func startRedis(t testing.TB) (redis *child.Process, setting string) {
	server, address := Need(t, "redis-server"), Must(FreeAddress())(t)
	_, port, _ := strings.Cut(address, ":")
	redis = Must(child.Start(exec.Command(server, "--bind", "127.0.0.1", "--port", port, "--save", ""),
		filepath.Join(t.TempDir(), "redis.log"), syscall.SIGKILL))(t)
	t.Cleanup(func() { Check(t, redis.Stop(syscall.SIGKILL)) })
	return redis, "PAVANE_REDIS_URL=redis://" + address
}

func TestReplicasShareTheRateLimitsAndOutliveRedis(t *testing.T) {
	t.Parallel()
	redis, withRedis := startRedis(t)
	shop := New(t, Options{Env: []string{"PAVANE_RATE_LIMIT=2", "PAVANE_CUSTOMER_RATE_LIMIT=3", withRedis}}).Shop(t)
	Check(t, shop.Add("booking").Start(t.Context())) // the proxy takes turns between the two
	slot := shop.Slot(100)
	book := func(user, key string) error {
		_, err := client.Do[booking.BookingView](t.Context(), shop.Client, client.Request{
			Method: http.MethodPost, Path: "/bookings", Header: http.Header{"Prefer": {"respond-async"}, "Idempotency-Key": {key}},
			Body: booking.BookRequest{UserID: user, SlotID: slot, Quantity: 1},
		})
		return err
	}

	user := shop.User(1e6)
	for _, key := range []string{"first", "first", "first", "second", "first"} { // a repeat costs nothing, and is answered at the limit
		Check(t, book(user, key))
	}
	for _, key := range []string{"third", ""} {
		wantRefusal(t, book(user, key), http.StatusTooManyRequests, "RATE_LIMITED")
	}
	wantQuotesAllowed(shop, slot, 3)
	wantQuotesAllowed(shop, slot, 3) // the next customer has a count of their own

	Check(t, redis.Stop(syscall.SIGKILL))
	user = shop.User(1e6)
	for range 4 { // each replica now counts by itself
		Check(t, book(user, ""))
	}
	wantRefusal(t, book(user, ""), http.StatusTooManyRequests, "RATE_LIMITED")
	wantQuotesAllowed(shop, slot, 6)
}

// wantQuotesAllowed has a new customer ask for quotes until the limit refuses one.
func wantQuotesAllowed(shop Shop, slot string, allowed int) {
	t, user := shop.T, Name("user")
	quote := func(caller client.Client) error {
		_, err := client.Post[booking.Quote](t.Context(), caller, "/quotes", "", booking.QuoteRequest{UserID: user, SlotID: slot, Quantity: 1})
		return err
	}
	for range allowed {
		Check(t, quote(shop.As(user, "customer")))
	}
	wantRefusal(t, quote(shop.As(user, "customer")), http.StatusTooManyRequests, "RATE_LIMITED")
	Check(t, quote(shop.Client))
}
