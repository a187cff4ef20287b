package e2e

import (
	"context"
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/google/uuid"

	. "github.com/pavane-saga/pavane/e2e/harness"
	"github.com/pavane-saga/pavane/internal/system/client"
	"github.com/pavane-saga/pavane/internal/system/embedded/gateway"
	"github.com/pavane-saga/pavane/services/booking"
	"github.com/pavane-saga/pavane/services/inventory"
	"github.com/pavane-saga/pavane/services/promo"
	"github.com/pavane-saga/pavane/services/tracker"
)

// shownBooking waits for the page of a booking, and returns its id.
func (b tab) shownBooking() uuid.UUID {
	b.t.Helper()
	b.sees("main", "History")
	return Must(uuid.Parse(b.run("return location.hash.split('/').at(-1)")))(b.t)
}

func consoleFirstSale(t *testing.T, shop Shop, b tab) {
	for _, page := range [][2]string{
		{"bookings", "Nobody has booked yet"}, {"customers", "Nobody has a wallet yet"}, {"coupons", "no coupons yet"},
		{"payouts", "Nothing has been sold yet"}, {"flow", "No booking has failed"}, {"shows", "Sell your first ticket"},
	} {
		b.goTo(page[0])
		b.sees("main", page[1])
		b.looksRight("empty-" + page[0])
	}

	b.open("Create a show", "name", "Spring Gala", "startsAt", "2099-03-08T02:30", "timeZone", "America/Los_Angeles", "capacity", "1,200", "unitPrice", "45,505")
	b.press("dialog button", "Create show")
	b.sees(".fault", "never show that time", "This is needed")
	b.holds("document.activeElement.name === 'startsAt'")
	b.looksRight("new-show")
	b.fill("startsAt", "2099-03-14T19:30", "supplierId", "opera", "unitPrice", "45,50")
	b.sees("dialog", "45.50 EUR")
	b.confirm("Create show")
	b.sees(".heading", "Spring Gala", "On sale", "14 Mar 2099, 19:30 (Los Angeles)")
	const id = "spring-gala-2099-03-14-1930"
	if slot := Read[inventory.Slot](shop, "/slots/"+id); slot.Capacity != 1200 || !slot.StartsAt.Equal(time.Date(2099, 3, 15, 2, 30, 0, 0, time.UTC)) {
		t.Errorf("the slot is %+v", slot)
	}

	b.press("main a", "opera")
	b.sees("main", "It is owed nothing yet")
	b.goTo("shows", id)
	b.press("main a", "Sell tickets")
	b.fill("quantity "+id, "2", "userId", "ada")
	b.open("Review the order")
	b.sees("dialog", "2 × Standard", "91.00 EUR short")
	b.press("dialog button", "Book and pay 91.00 EUR")
	b.sees("dialog", "Not enough money in the wallet, so nothing was charged")
	b.looksRight("checkout")
	b.open("Take 91.00 EUR at the counter")
	b.confirm("Pay in")
	b.sees("dialog", "which is enough")

	b.holdNextAnswer()
	b.press("dialog button", "Book and pay")
	b.loseAnswer()
	b.sees("dialog", "may have gone through")
	b.confirm("Back")
	b.open("Review the order") // with a new quote, which the repeat must not use
	b.confirm("Book and pay")
	shop.Await(b.shownBooking(), tracker.Completed)
	b.sees("main", "Confirmed", "91.00 EUR was paid from the wallet")
	if sold := Read[inventory.Slot](shop, "/slots/"+id).Sold; sold != 2 {
		t.Errorf("%d places are sold, want 2", sold)
	}

	b.visit("Payouts")
	b.open("Take commission", "amount", "910")
	b.press("dialog button", "Take commission")
	b.sees("dialog", "Only 91.00 EUR can be taken")
	b.fill("amount", "9.10")
	b.confirm("Take commission")
	b.sees("tbody", "81.90 EUR")
	b.looksRight("payouts")
	b.open("Pay out", "reference", "SEPA 17")
	b.confirm("Pay out")
	b.press("td a", "opera")
	b.seesExactly("td[data-title=Amount]", "−81.90 EUR −9.10 EUR +91.00 EUR")
	b.sees("main", "SEPA 17 by the operator key")
	b.looksRight("supplier")
}

func consoleSeatedSale(t *testing.T, shop Shop, b tab) {
	Must(client.Put(t.Context(), shop.Operator, "/coupons/EARLY", promo.Coupon{PercentOff: new(10), MaxUses: new(int64(50))}))(t)
	Must(client.Put(t.Context(), shop.Operator, "/policies/half", booking.Policy{Active: true, Tiers: []booking.Tier{{RefundPercent: 50}}}))(t)
	b.open("New show", "name", "Nuit de Noël", "id", "noel", "startsAt", "2099-12-24T20:00", "timeZone", "Europe/Paris", "supplierId", "chatelet",
		"seats", "A1-A12, B1-B14, C1-C14", "unitPrice", "40", "policyId", "half")
	b.confirm("Create show")
	b.open("Add a price", "name", "Child", "unitPrice", "20", "taxPercent", "5,5")
	b.looksRight("new-price")
	b.confirm("Save")
	b.sees("tbody", "Child", "with 5.5% tax", "50% back until the start")

	b.visit("Catalogue")
	b.open("New price", "name", "Programme", "unitPrice", "0", "supplierId", "printer")
	b.confirm("Save")

	shop.Offer(booking.Offer{ID: "noel-yen", SlotIDs: []string{"noel"}, UnitPrice: 900, Currency: "JPY", PolicyID: "half"})
	b.goTo("sell", "noel")
	b.open("Add a fee", "offerId", "programme")
	b.confirm("Add")
	b.click(".seats button", "B3", 1)
	b.click(".seats button", "B4", 1)
	b.fill("seats noel-child", "B5", "userId", "grace", "couponCodes", "early", "quantity noel-yen", "1")
	b.sees("main", "100.00 EUR and 900 JPY before coupons")
	b.fill("quantity noel-yen", "")
	b.sees("main", "100.00 EUR before coupons")
	b.looksRight("sell")
	b.open("Review the order", "way", "hold")
	b.sees("dialog", "B3, B4", "1 × Programme", "−10.00 EUR", "90.00 EUR")
	b.confirm("Hold the places")
	id := b.shownBooking()
	b.sees("main", "Held", "Nothing has been charged yet")
	b.open("Extend", "minutes", "90")
	b.confirm("Extend")
	if left := time.Until(*shop.Booking(id).ExpiresAt); left < time.Hour {
		t.Errorf("the hold has %s left", left)
	}

	b.open("Pay", "way", "card", "paymentMethod", gateway.CardDeclined)
	b.press("dialog button", "Pay 90.00 EUR")
	b.sees("dialog .error", "declined")
	b.fill("paymentMethod", gateway.CardThreeDSecure)
	b.confirm("Pay 90.00 EUR")
	b.sees("main", "Open the bank's page", "Pay another way")
	b.looksRight("booking-at-the-bank")
	bank := b.run("return " + labelled("a", "Open the bank's page") + ".href")

	// It is confirmed while the dialog that would have cancelled it for nothing is open.
	b.open("Cancel")
	b.sees("dialog", "nothing to refund")
	passChallenge(t.Context(), t, bank)
	b.sees("dialog", "Cancel and refund 45.00 EUR")
	b.confirm("Back")
	b.sees("main", "90.00 EUR was charged to the card")

	b.open("Cancel", "extent", "part", "cancel noel", "B9", "reason", markup)
	b.sees("dialog", "The booking does not have B9.")
	b.fill("cancel noel", "B4")
	b.sees("dialog", "Cancel and refund 18.00 EUR")
	b.fill("refundPercent", "75")
	b.sees("dialog", "Cancel and refund 27.00 EUR")
	b.looksRight("cancel")
	b.confirm("Cancel and refund 27.00 EUR")
	b.open("Refund", "amount", "500", "reason", "A pillar hid the stage")
	b.press("dialog button", "Refund")
	b.sees("dialog", "Only 63.00 EUR has been charged and not refunded")
	b.fill("amount", "5")
	b.confirm("Refund")
	b.sees("main", "32.00 EUR has been refunded", "1 cancelled", markup, "Refunded as goodwill by the operator key: 5.00 EUR back")
	shop.Await(id, tracker.Completed)
	b.sees(".row.undo", "PaymentRefunded")
	b.looksRight("booking")

	b.press("td a", "Nuit de Noël")
	b.sees("main", "Child", "completed")
	b.looksRight("show")
	b.visit("Seats")
	b.seesExactly(".seats:not(.key) .sold bdi", "B3 B5")
	b.looksRight("seats")
}

// passChallenge does what the customer does on the bank's page, which must then lead back to the console.
func passChallenge(ctx context.Context, t *testing.T, page string) {
	request := Must(http.NewRequestWithContext(ctx, http.MethodPost, page+"?"+url.Values{"result": {"complete"}}.Encode(), nil))(t)
	response, err := http.DefaultClient.Do(request)
	Check(t, err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK || response.Request.URL.Path != "/console/returned.html" {
		t.Fatalf("the bank leads to %s, which answers %s", response.Request.URL.Path, response.Status)
	}
}

func consoleCallOff(t *testing.T, shop Shop, b tab) {
	slot, buyer := shop.Slot(1), shop.User(Price)
	b.goTo("shows", slot)
	b.open("Edit", "name", "Chamber Concert", "timeZone", "Europe/Vienna", "startsAt", "2099-05-01T18:00")
	b.confirm("Save")
	b.press("td button", "Edit")
	b.fill("gates", "front-desk")
	b.confirm("Save")

	b.press("main a", "Sell tickets")
	b.fill("userId", buyer)
	b.open("Review the order")
	b.confirm("Book and pay 10.00 EUR")
	sold := b.shownBooking()
	b.sees("main", "waits for approval by front-desk")
	b.open("Approve")
	b.confirm("Approve")
	b.sees("main", "Confirmed", "Approved for front-desk by the operator key")

	b.goTo("sell", slot)
	b.sees(".heading", "Sold out")
	b.fill("userId", "latecomer")
	b.open("Review the order")
	b.sees("dialog", "0 free places", "Take no money yet")
	b.confirm("Hold, or wait in line")
	b.sees("main", "It is in line")
	b.goTo("shows", slot)
	b.visit("Waiting list")
	b.seesExactly("td[data-title=Customer]", "latecomer")
	b.visit("Shows")
	b.sees("tbody", "Chamber Concert", "1 waiting", "from 20.00 EUR", "or 900 JPY")
	b.looksRight("shows")
	b.visit("Bookings")
	b.sees("tbody", "Waits for places", "Nuit de Noël")
	b.looksRight("bookings")

	b.goTo("shows", slot)
	b.open("Move", "startsAt", "2099-06-01T18:00")
	b.sees("dialog", "1 booked place moves")
	b.confirm("Move show")
	b.sees(".heading", "1 Jun 2099, 18:00 (Vienna)")
	b.open("Call off", "reason", "The cellist is ill")
	b.confirm("Call off")
	b.sees("main", "Every booking is cancelled, with 100% back")
	b.holds("document.querySelector('.tile strong').innerText === '0'")
	b.looksRight("called-off")
	b.goTo("sell", slot)
	b.sees("main", "cannot be sold now")
	shop.Await(sold, tracker.Cancelled)
	b.goTo("bookings", sold.String())
	b.sees("main", "10.00 EUR has been refunded", "The cellist is ill")
}
