//go:build slow

package plans

import (
	"testing"

	. "github.com/pavane-saga/pavane/e2e/harness"
	"github.com/pavane-saga/pavane/httpapi"
)

func TestEveryListOfBookingsFollowsAnIndex(t *testing.T) {
	halfway := Must(httpapi.CursorAfter(struct{ Seq int }{*size / 2}))(t)
	checkPlans(t, "booking", FillBookings, mixes("/bookings?limit=100",
		[]string{"userId=reseller", "userId=user-7"}, []string{"slotId=flash", "slotId=scattered"}, []string{"cursor=" + *halfway},
		[]string{"status=PENDING", "status=CONFIRMED", "status=FAILED", "status=CANCELLED", "status=MANUAL_REVIEW"}))
}
