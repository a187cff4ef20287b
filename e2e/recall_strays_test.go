package e2e

import (
	"fmt"
	"testing"

	. "github.com/pavane-saga/pavane/e2e/harness"
	"github.com/pavane-saga/pavane/internal/system/embedded/gateway"
	"github.com/pavane-saga/pavane/services/tracker"
)

func TestAnAuthorizationThatARestoreForgotIsVoided(t *testing.T) {
	t.Parallel()
	system := New(t, Options{Apart: []string{"payment"}})
	shop, process := system.Shop(t), system.Processes("payment")[0]
	request := Request(Name("user"), shop.Slot(1))
	request.PaymentMethod = new(gateway.CardVisa)
	awaitHeld := func(want int64) {
		Eventually(t, func() error {
			if books := system.Gateway.Books(); len(books) != 1 || books[0].Held != want {
				return fmt.Errorf("the gateway has %+v, want one intent that holds %d", books, want)
			}
			return nil
		})
	}
	restore := backUp(t, system, "payment")
	stalled := system.Gateway.Inject(gateway.Fault{Operation: gateway.ConfirmIntent, Effect: gateway.StallAfter})
	Check(t, system.Publish(t.Context(), request))
	awaitHeld(Price)
	Check(t, process.Kill())
	stalled.Release()
	Must(shop.Cancel(request.BookingID))(t)
	restore()
	Check(t, process.Start(t.Context()))
	awaitHeld(0)
	shop.Await(request.BookingID, tracker.Cancelled)
}
