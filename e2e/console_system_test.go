package e2e

import (
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	. "github.com/pavane-saga/pavane/e2e/harness"
	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/internal/system/embedded/gateway"
	"github.com/pavane-saga/pavane/services/booking"
	"github.com/pavane-saga/pavane/services/tracker"
)

func consoleSearch(t *testing.T, shop Shop, b tab) {
	slot := shop.Slot(5)
	unfunded, paid := Request(markup, slot), Request(shop.User(Price), slot)
	unfunded.Metadata = map[string]string{"note": "<script>alert(2)</script>"}
	Check(t, shop.Publish(t.Context(), unfunded, paid))
	shop.Await(unfunded.BookingID, tracker.Failed)
	shop.Await(paid.BookingID, tracker.Completed)

	const customers = "td[data-title=Customer]"
	b.visit("System", "Sagas")
	b.fill("q", slot, "state", "COMPLETED")
	b.press("main button", "Find")
	b.seesExactly(customers, paid.UserID)
	b.fill("state", "", "reason", "insufficient funds")
	b.press("main button", "Find")
	b.seesExactly(customers, markup)
	b.looksRight("sagas")
	b.press(customers+" a", "<img")
	b.seesExactly("h1", markup)

	id := unfunded.BookingID.String()
	for _, text := range []string{"ONERROR", id[24:]} {
		b.search(text)
		b.seesExactly(customers, markup)
	}
	b.looksRight("search")
	b.goTo("bookings", id[24:])
	b.press("main a", "Search for")
	b.seesExactly(customers, markup)
	b.search(" " + id[:18] + " " + id[18:] + " ")
	b.sees("main", "Not enough money in the wallet. Nothing was charged.")
	b.seesExactly(".lanes span", "publisher fraud promo inventory booking ledger")
	b.seesExactly(".row.accent b", "BookingRequested FraudCheckPassed PromoReserved SlotReserved BookingCreated")
	b.seesExactly(".row.undo b", "FundsHoldFailed SlotReleased PromoRolledBack BookingFailed")
	b.sees(".payload", "FundsHoldFailed", events.InsufficientFunds, "10.00 EUR", markup, "<script>alert(2)</script>")
	b.press(".row", "SlotReserved")
	b.seesExactly(".payload h3", "SlotReserved")
	b.looksRight("booking-failed")

	b.goTo("shows", slot)
	b.sees(".legend", "1 completed", "1 failed")
	b.visit("System")
	b.sees(".ranking", "Not enough money")
	b.looksRight("flow")
	b.press("main button", "Show every event")
	b.sees(".service .undo", "PaymentCancelled")
	b.looksRight("flow-in-full")
}

func consoleReview(t *testing.T, shop Shop, b tab) {
	defer shop.Gateway.Inject(gateway.Fault{Operation: gateway.CaptureIntent, Effect: gateway.Refuse}).Release()
	request := Request(markup, shop.Slot(1))
	request.PaymentMethod = new(gateway.CardVisa)
	Check(t, shop.Publish(t.Context(), request))

	b.visit("Reviews")
	b.sees("tbody", "The card could not be charged: 10.00 EUR.", markup)
	b.looksRight("reviews")
	b.visit("Bookings")
	b.sees("tbody tr:first-child", "In review", "The card could not be charged", "not charged")
	b.visit("Reviews")
	b.open("Retry")
	b.confirm("Retry")
	b.sees("tbody", "(attempt 2)")
	b.open("Mark settled", "note", markup)
	b.confirm("Mark settled")
	b.sees("main", "No booking needs a review")

	var steps []string
	for _, e := range shop.Await(request.BookingID, tracker.Completed).Events {
		if e.Service == "payment" || e.Type == "ReviewResolved" {
			steps = append(steps, e.Type)
		}
	}
	if got, want := strings.Join(steps, " "), "PaymentAuthorized CaptureFailed ReviewResolved CaptureFailed ReviewResolved PaymentCaptured"; got != want {
		t.Errorf("the timeline has %s, want %s", got, want)
	}
	if got := shop.Booking(request.BookingID); got.Status != booking.Confirmed || got.Reviews[1].Note != markup {
		t.Errorf("the booking is %s with reviews %+v", got.Status, got.Reviews)
	}
	b.goTo("bookings", request.BookingID.String())
	b.sees(".history", "The gateway was asked again by the operator key", "Marked as settled by the operator key", markup)
}

func consoleDeadLetters(t *testing.T, shop Shop, b tab) {
	request, db := Request(shop.User(Price), shop.Slot(1)), shop.DB(t, "inventory")
	Must(db.Exec(t.Context(), `ALTER TABLE reservations ADD CONSTRAINT "<b>fussy</b>" CHECK (user_id <> '`+request.UserID+"')"))(t)
	Check(t, shop.Publish(t.Context(), request))

	b.visit("System", "Dead letters")
	b.sees("tbody", "inventory", "promo-reserved")
	b.open("Retry all")
	b.confirm("Retry")
	b.sees("#toasts", "1 of 1 copy failed again")
	b.press("td a", "")
	b.sees("tbody", "<b>fussy</b>", "Inspect") // the page that is being left names the constraint too
	b.open("Drop")
	b.sees("dialog", request.BookingID.String(), "may stay stuck")
	b.confirm("Back")

	Must(db.Exec(t.Context(), `ALTER TABLE reservations DROP CONSTRAINT "<b>fussy</b>"`))(t)
	b.open("Inspect")
	b.sees("dialog", "PromoReserved")
	b.looksRight("dead-letter")
	b.confirm("Retry")
	b.sees("main", "None is left")
	shop.Await(request.BookingID, tracker.Completed)

	producer := Must(shop.Bus.Kafka())(t)
	defer producer.Close()
	Check(t, producer.ProduceSync(t.Context(), &kgo.Record{Topic: request.Type().Topic(shop.Bus.TopicPrefix), Value: []byte("not Avro")}).FirstErr())
	b.visit("Dead letters")
	b.seesExactly("td[data-title='Kept by'], td[data-title=Records]", "fraud, booking and tracker 1")
	b.looksRight("dead-letters")
	b.press("td a", "")
	b.sees("tbody", "Inspect")
	b.open("Drop")
	b.confirm("Drop")
	b.visit("Dead letters")
	b.sees("main", "No service has a dead letter")
}

func consoleOutage(t *testing.T, shop Shop, b tab) {
	request, process := Request(shop.User(Price), shop.Slot(1)), shop.Processes("ledger")[0]
	b.visit("System")
	b.seesExactly(".vitals a", "")
	Check(t, process.Stop())
	Check(t, shop.Publish(t.Context(), request))

	b.sees("#alerts", "The ledger service is not answering. It holds up 1 booking.")
	b.seesExactly(".service.bad h3", "ledger")
	b.sees(".service.bad", "1 stuck")
	b.press("#alerts a", "1 booking")
	b.sees("tbody", request.UserID, "waiting on ledger")
	b.visit("Stuck")
	b.sees("main", "Waiting on ledger", "it is down", request.UserID)
	b.looksRight("stuck")
	b.goTo("customers", request.UserID)
	b.sees("main", "The ledger service is not answering", "Pending")
	b.looksRight("customer-failing")

	// It works again, but where the proxy does not lead.
	elsewhere := shop.Add("ledger")
	Check(t, elsewhere.Start(t.Context()))
	shop.Await(request.BookingID, tracker.Completed)
	b.visit("System")
	b.sees(".service.warn h3", "ledger")
	b.seesExactly(".service.bad", "")

	Check(t, process.Start(t.Context()))
	Check(t, elsewhere.Stop())
	b.seesExactly("#alerts, .counter", "")

	letters, fraud := shop.Processes("notification")[0], shop.Processes("fraud")[0]
	Check(t, letters.Stop())
	Check(t, fraud.Stop())
	b.goTo("customers", request.UserID)
	b.sees(".heading", "Blocklist unknown", "Their e-mail address cannot be read now")
	b.seesExactly("#alerts .notice", "The fraud and notification services are not answering.")
	b.press("main button", "E-mail address")
	b.sees("#toasts", "The notification service is not answering")
	Check(t, fraud.Start(t.Context()))
	Check(t, letters.Start(t.Context()))
	b.sees(".heading", "No e-mail address")
}

func consoleRecall(t *testing.T, shop Shop, b tab) {
	request := Request(shop.User(Price), shop.Slot(1))
	const gap = "the topics do not reach back far enough"
	Must(shop.DB(t, "promo").Exec(t.Context(), "UPDATE recall SET gap = '"+gap+"'; DELETE FROM recall_stamp"))(t) // as after a restore of too old a backup
	Check(t, shop.Publish(t.Context(), request))

	b.visit("System")
	b.sees("#alerts", "The promo service has stopped", gap[1:], "It holds up 1 booking")
	b.sees(".service.bad", "promo", "stopped")
	b.looksRight("stopped")
	b.press("#alerts button", "Accept the loss")
	b.sees("dialog", "Let promo go on")
	b.confirm("Accept the loss")
	shop.Await(request.BookingID, tracker.Completed)
	b.seesExactly("#alerts", "")
}
