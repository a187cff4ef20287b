//go:build slow

package guards

import (
	"testing"

	. "github.com/pavane-saga/pavane/e2e/harness"
	"github.com/pavane-saga/pavane/services/tracker"
)

// After a failover the old connections are never closed. Only a deadline gets their users out.
func TestBatchesTimersAndRelaysOutliveSilentConnections(t *testing.T) {
	system := Must(Prepare(t.Context(), SharedInfra(t), "PAVANE_BOOKING_TTL=1s"))(t)
	t.Cleanup(func() { Check(t, system.Close()) })
	links := Must(system.LinkDatabases())(t)
	Check(t, system.Launch(t.Context(), Options{Without: []string{"fraud"}})) // so a booking can only expire
	expire := func() {
		request := Request("user", "slot")
		Check(t, system.Publish(t.Context(), request))
		system.Shop(t).Await(request.BookingID, tracker.Failed)
		Eventually(t, func() error { return system.AtRest(t.Context()) })
	}
	expire()
	for _, link := range links {
		link.Silence()
	}
	expire()
}
