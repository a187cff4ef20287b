//go:build slow

package e2e

import (
	"flag"
	"testing"
	"time"

	. "github.com/pavane-saga/pavane/e2e/harness"
	"github.com/pavane-saga/pavane/events"
)

var forgottenBookings = flag.Int("forget", 3000, "how many bookings each service forgets in TestTwoReplicasRecallAWholeSale")

// With -v it says how long each service took, from the end of the restore to its next epoch.
func TestTwoReplicasRecallAWholeSale(t *testing.T) {
	deciding := []string{"fraud", "promo", "inventory", "ledger", "booking"}
	system, n := New(t, Options{Replicas: 2, Env: oneBusyUser}), *forgottenBookings
	shop, restores := system.Shop(t), map[string]func(){}
	for _, service := range deciding {
		restores[service] = backUp(t, system, service)
	}
	slot, users := shop.Slot(int64(n)), make([]string, 100)
	for i := range users {
		users[i] = shop.User(int64(n) * Price)
	}
	requests := make([]events.Event, n)
	for i := range requests {
		requests[i] = Request(users[i%len(users)], slot)
	}
	began := time.Now()
	Check(t, system.Publish(t.Context(), requests...))
	awaitCount(t, system, "inventory", "SELECT sum(sold) FROM slots", n)
	t.Logf("%d bookings took %s", n, time.Since(began).Round(100*time.Millisecond))
	awaitRest(t, system)

	for _, service := range deciding {
		restores[service]()
		restored := time.Now()
		awaitEpoch(t, system, service)
		t.Logf("%s recalled %d bookings in %s", service, n, time.Since(restored).Round(100*time.Millisecond))
	}
	for _, service := range deciding {
		awaitCount(t, system, service, "SELECT count(*) FROM input_offsets WHERE position < replay_until OR epoch <> (SELECT epoch FROM current_epoch)", 0)
	}
	awaitRest(t, system)
	awaitCount(t, system, "inventory", "SELECT sum(sold) FROM slots", n)
	awaitCount(t, system, "booking", "SELECT count(*) FROM bookings WHERE status = 'CONFIRMED'", n)
	wantEqual(t, "failures", countRecords(t, system, &events.BookingFailed{}), 0)
	expectNothingParked(t, system)
	Check(t, system.Audit(t.Context()))
}
