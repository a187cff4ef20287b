package e2e

import (
	"fmt"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"

	. "github.com/pavane-saga/pavane/e2e/harness"
	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/httpapi"
	"github.com/pavane-saga/pavane/internal/system/client"
	"github.com/pavane-saga/pavane/internal/system/embedded/gateway"
	"github.com/pavane-saga/pavane/saga"
	"github.com/pavane-saga/pavane/services/booking"
	"github.com/pavane-saga/pavane/services/inventory"
	"github.com/pavane-saga/pavane/services/payment"
	"github.com/pavane-saga/pavane/services/promo"
	"github.com/pavane-saga/pavane/services/tracker"
)

// Each dump is restored under the running services, and the sale goes on at once, without waiting for recall.
func TestARestoredDatabaseRecallsWhatItForgot(t *testing.T) {
	t.Parallel()
	s := New(t, Options{Env: oneBusyUser})
	for _, step := range []struct {
		name string
		run  func(*testing.T, Shop)
	}{
		{"inventory sells no place twice", forgetPlaces},
		{"the ledger spends no money twice", forgetMoney},
		{"booking charges a key once, and knows its refunds", forgetBookings},
		{"payment refunds a charge that it forgot", forgetPayments},
		{"promo gives no coupon away twice", forgetCoupons},
		{"the tracker reads again", forgetSagas},
	} {
		if !t.Run(step.name, func(t *testing.T) { step.run(t, s.Shop(t)); expectNothingParked(t, s) }) {
			return
		}
	}
	awaitMetrics(t, s, `pavane_recall_timestamp_seconds{service="ledger"} 1`, `pavane_recall_timestamp_seconds{service="fraud"} 0`, `pavane_recall_state{service="ledger",state="CURRENT"} 1`)
	Check(t, s.Audit(t.Context()))
}

// outcomes publishes n requests, and counts how they end.
func outcomes(shop Shop, n int, request func() *events.BookingRequested) string {
	requests := make([]*events.BookingRequested, n)
	for i := range requests {
		requests[i] = request()
	}
	return fmt.Sprint(publishAndCount(shop, requests...))
}

// firstAnswer reads again only after a 503.
func firstAnswer[T any](t *testing.T, shop Shop, path string) (answer T) {
	var err error
	Eventually(t, func() error {
		if answer, err = client.Get[T](t.Context(), shop.Operator, path); client.Code(err) == httpapi.Unavailable {
			return err
		}
		return nil
	})
	Check(t, err)
	return answer
}

func forgetPlaces(t *testing.T, shop Shop) {
	user, slot := shop.User(100*Price), shop.Slot(10)
	request := func() *events.BookingRequested { return Request(user, slot) }
	restore := backUp(t, shop.System, "inventory")
	sold := outcomes(shop, 10, request)
	later := shop.Slot(3)
	restore()
	wantEqual(t, "the first answer about a slot that is newer than the dump", firstAnswer[inventory.Slot](t, shop, "/slots/"+later).Capacity, 3)
	if again := outcomes(shop, 10, request); again != "map[SOLD_OUT:10]" {
		t.Errorf("10 places gave %s, and after the restore %s", sold, again)
	}
	wantEqual(t, "places sold", Read[inventory.Slot](shop, "/slots/"+slot).Sold, 10)
}

func forgetMoney(t *testing.T, shop Shop) {
	slot, users := shop.Slot(100), make([]string, 10)
	for i := range users {
		users[i] = shop.User(Price)
	}
	turn := 0
	request := func() *events.BookingRequested { turn++; return Request(users[turn%len(users)], slot) }
	restore := backUp(t, shop.System, "ledger")
	spent := outcomes(shop, len(users), request)
	later := shop.User(7)
	restore()
	if again := outcomes(shop, len(users), request); again != "map[INSUFFICIENT_FUNDS:10]" {
		t.Errorf("10 wallets gave %s, and after the restore %s", spent, again)
	}
	wantEqual(t, "a deposit that is newer than the dump", shop.Wallet(later).Available, 7)
}

func forgetBookings(t *testing.T, shop Shop) {
	slot, user := shop.Slot(10), Name("user")
	book := func(key string) (view booking.BookingView) {
		Eventually(t, func() (err error) {
			view, err = client.Post[booking.BookingView](t.Context(), shop.Client, "/bookings", key,
				booking.BookRequest{UserID: user, SlotID: slot, Quantity: 1, PaymentMethod: new(gateway.CardVisa)})
			return err
		})
		return view
	}
	refunded := book("before").ID
	shop.Await(refunded, tracker.Completed)
	restore := backUp(t, shop.System, "booking")
	first := book("after").ID
	Must(shop.Cancel(refunded))(t)
	shop.Await(first, tracker.Completed)
	shop.Await(refunded, tracker.Cancelled)
	restore()
	wantEqual(t, "the first answer about the refunded booking", firstAnswer[booking.BookingView](t, shop, "/bookings/"+refunded.String()).Status, booking.Cancelled)
	wantEqual(t, "the booking of a repeated key", book("after").ID, first)
	wantEqual(t, "charges", len(shop.Intents(first)), 1)
	wantEqual(t, "places sold", Read[inventory.Slot](shop, "/slots/"+slot).Sold, 1)
}

func forgetPayments(t *testing.T, shop Shop) {
	p := newPurchase(t, shop.System, gateway.CardVisa, 100)
	restore := backUp(t, shop.System, "payment")
	p.complete()
	restore()
	p.cancel()
	p.ends(tracker.Cancelled, payment.Refunded, 0)
	wantEqual(t, "charges", len(p.Intents(p.id)), 1)
}

func forgetCoupons(t *testing.T, shop Shop) {
	user, slot := shop.User(100*Price), shop.Slot(10)
	restore := backUp(t, shop.System, "promo")
	coupon := shop.Coupon(promo.Coupon{PercentOff: new(10), MaxUses: new(int64(2))})
	request := func() *events.BookingRequested { return Request(user, slot, coupon) }
	outcomes(shop, 2, request)
	restore()
	outcomes(shop, 2, request)
	wantEqual(t, "uses", Read[promo.Coupon](shop, "/coupons/"+coupon).Redeemed, 2)
	wantEqual(t, "places sold", Read[inventory.Slot](shop, "/slots/"+slot).Sold, 2)
}

func forgetSagas(t *testing.T, shop Shop) {
	s := newSolo(t, shop.System)
	restore := backUp(t, shop.System, "tracker")
	ids := s.publish(3)
	s.expectSold(ids...)
	restore()
	s.expectSold(ids...)
}

func TestLostRecordsAreNoticedAndTheSaleGoesOn(t *testing.T) {
	t.Parallel()
	system := New(t, Options{Apart: []string{"ledger"}, Env: oneBusyUser})
	s, ledger := newSolo(t, system), system.Processes("ledger")[0]
	isLoss := func(e events.Event) func(saga.DeadLetter) bool {
		return func(letter saga.DeadLetter) bool { return letter.Topic == system.Topic(e.Type()) }
	}

	ids := s.accept(1)
	s.expectSold(ids...)
	awaitRest(t, system)
	Check(t, ledger.Stop())
	expire(t, system, &events.BookingConfirmed{}) // which it has read, and so is no loss
	Must(s.Cancel(ids[0]))(t)
	Eventually(t, func() error { // until the services that are running have read it
		lags := Must(kadm.NewClient(kafkaOf(t, system)).Lag(t.Context(), system.Bus.TopicPrefix+"tracker", system.Bus.TopicPrefix+"payment", system.Bus.TopicPrefix+"notification"))(t)
		for _, group := range lags {
			if group.Lag.Total() > 0 || countRecords(t, system, &events.BookingCancelled{}) == 0 {
				return fmt.Errorf("%s is behind", group.Group)
			}
		}
		return nil
	})
	expire(t, system, &events.BookingCancelled{})
	Check(t, ledger.Start(t.Context()))
	letter := awaitLetters(t, s.Operator, "ledger", 1, isLoss(&events.BookingCancelled{}))[0]
	mustSay(t, letter.Error, "records were lost", "offsets 0 to 0 were deleted unread")
	awaitCount(t, system, "ledger", "SELECT count(*) FROM dead_letters", 1)
	awaitMetrics(t, system, `pavane_lost_record_ranges{service="ledger"} 1`)

	s.Pavane("repair", "--patience", "1ms")
	wantEqual(t, "the wallet after the repair", s.Wallet(s.user).Available, soloPlaces*Price)

	// A dropped letter stays away, although the loss is seen again from an offset that is rewound.
	s.Pavane("dead-letters", "drop", "ledger", letter.ID.String())
	Check(t, ledger.Stop())
	Must(system.DB(t, "ledger").Exec(t.Context(), "UPDATE input_offsets SET position = 0 WHERE topic = $1", letter.Topic))(t)
	Eventually(t, func() error { return system.Rewind(t.Context(), "ledger", new(events.BookingCancelled).Type()) })
	Check(t, ledger.Start(t.Context()))
	ids = s.accept(1)
	s.expectSold(ids...)
	awaitCount(t, system, "ledger", "SELECT count(*) FROM dead_letters", 0)

	admin, topic := kadm.NewClient(kafkaOf(t, system)), system.Topic(new(events.PromoReserved).Type())
	awaitRest(t, system)
	Must(admin.DeleteTopic(t.Context(), topic))(t)
	Eventually(t, func() error { return system.Bus.EnsureTopics(t.Context(), kafkaOf(t, system), events.All) })
	s.expectSold(append(ids, s.accept(8)...)...)
	mustSay(t, awaitLetters(t, s.Operator, "inventory", int(system.Bus.Partitions), isLoss(&events.PromoReserved{}))[0].Error, "deleted and made again")
}
