package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	. "github.com/pavane-saga/pavane/e2e/harness"
	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/httpapi"
	"github.com/pavane-saga/pavane/internal/system/catalog"
	"github.com/pavane-saga/pavane/internal/system/client"
	"github.com/pavane-saga/pavane/services/booking"
	"github.com/pavane-saga/pavane/services/ledger"
	"github.com/pavane-saga/pavane/services/promo"
	"github.com/pavane-saga/pavane/services/tracker"
)

func takeFrom(shop Shop, key string, kind ledger.Kind, account string, amount int64) (ledger.Debit, error) {
	return client.Post[ledger.Debit](shop.T.Context(), shop.Operator, "/transfers", key,
		ledger.TransferRequest{Kind: kind, Account: account, Amount: amount, Currency: Currency, Reference: "=ref 7"})
}

func TestAMistakenDepositIsTakenBackOnce(t *testing.T) {
	t.Parallel()
	shop := Shared(t).Shop(t)
	user, key := shop.User(1_000_000), Name("key")
	wallet := ledger.WalletPrefix + user
	first := Must(takeFrom(shop, key, ledger.KindCorrection, wallet, 990_000))(t)
	wantEqual(t, "the repeat's actor", Must(takeFrom(shop, key, ledger.KindCorrection, wallet, 990_000))(t).Actor, first.Actor)
	_, err := takeFrom(shop, key, ledger.KindCorrection, wallet, 1)
	wantRefusal(t, err, http.StatusUnprocessableEntity, httpapi.IdempotencyKeyReused)
	_, err = takeFrom(shop, Name("key"), ledger.KindWithdrawal, wallet, 10_001)
	wantRefusal(t, err, http.StatusPaymentRequired, events.InsufficientFunds)
	_, err = takeFrom(shop, Name("key"), ledger.KindPayout, wallet, 1)
	wantRefusal(t, err, http.StatusUnprocessableEntity, events.InvalidRequest)
	wantEqual(t, "what is left", shop.Wallet(user).Available, 10_000)

	page := Read[httpapi.Page[ledger.Entry]](shop, "/accounts/"+wallet+"/entries?order=newest&limit=1")
	older := Read[httpapi.Page[ledger.Entry]](shop, "/accounts/"+wallet+"/entries?order=newest&cursor="+*page.NextCursor).Items
	if newest := page.Items[0]; newest.Amount != -990_000 || newest.Reference != "=ref 7" || newest.Actor == "" ||
		len(older) != 1 || older[0].Kind != ledger.KindDeposit || older[0].Actor != newest.Actor {
		t.Errorf("the entries are %+v, then %+v", newest, older)
	}
	mustSay(t, shop.Pavane("statement", wallet, "--details"), "CORRECTION,,deposits,-990000,EUR,10000,,'=ref 7,"+first.Actor)
}

func TestASearchOfAccountsGoesOnWhereItStopped(t *testing.T) {
	t.Parallel()
	shop := New(t, Options{Without: slices.DeleteFunc(catalog.Names(), func(name string) bool { return name == "ledger" })}).Shop(t)
	Must(shop.DB(t, "ledger").Exec(t.Context(), `INSERT INTO wallets (account, currency, available, held, deposited)
		SELECT 'wallet:' || lpad(n::text, 5, '0') || CASE WHEN n IN (1, 20000, 20001, 41000) THEN '-Ada' ELSE '' END, 'EUR', 0, 0, 0
		FROM generate_series(1, 41000) n`))(t)
	wantEqual(t, "the first page's wallets", len(Read[httpapi.Page[ledger.Balance]](shop, "/accounts?q=ada").Items), 2)
	for _, limit := range []string{"1", "2", "100"} {
		var found []string
		for b, err := range client.Each[ledger.Balance](t.Context(), shop.Operator, "/accounts", url.Values{"q": {"ada"}, "limit": {limit}}) {
			Check(t, err)
			found = append(found, b.Account)
		}
		wantEqual(t, "in pages of "+limit, strings.Join(found, " "), "wallet:00001-Ada wallet:20000-Ada wallet:20001-Ada wallet:41000-Ada")
	}
}

func TestARefundAfterAPayoutLeavesADebt(t *testing.T) {
	t.Parallel()
	shop := Shared(t).Shop(t)
	slot, user := shop.Slot(1), shop.User(Price)
	supplier := ledger.SupplierPrefix + slot
	b := Must(shop.Book(booking.BookRequest{UserID: user, SlotID: slot, Quantity: 1}))(t)
	shop.Await(b.ID, tracker.Completed)

	Must(takeFrom(shop, Name("key"), ledger.KindCommission, supplier, 100))(t)
	answers := map[string]int{}
	for _, code := range atOnce(10, func(int) string {
		_, err := takeFrom(shop, Name("key"), ledger.KindPayout, supplier, 300)
		return client.Code(err)
	}) {
		answers[code]++
	}
	wantEqual(t, "ten payouts of a third", fmt.Sprint(answers), "map[:3 INSUFFICIENT_FUNDS:7]")

	Must(shop.Cancel(b.ID))(t)
	shop.Await(b.ID, tracker.Cancelled)
	wantEqual(t, "the wallet", shop.Wallet(user).Available, Price)
	debts := Read[httpapi.Page[ledger.Balance]](shop, "/accounts?inDebt=true&q="+slot[2:]).Items
	wantEqual(t, "the debts", fmt.Sprint(debts), "[{"+supplier+" EUR -1000}]")
	mustSay(t, shop.Pavane("statement", supplier, "--details"), "REFUND,"+b.ID.String()+",wallet:"+user+",-1000,EUR,-1000,1,,")
}

func TestGoodwillFollowsARefundFromBeforeHoldsHadRevisions(t *testing.T) {
	t.Parallel()
	shop := Shared(t).Shop(t)
	slot, user := shop.Slot(1, booking.Tier{RefundPercent: 25}), shop.User(Price)
	b := Must(shop.Book(booking.BookRequest{UserID: user, SlotID: slot, Quantity: 1, CouponCodes: []string{shop.Coupon(promo.Coupon{PercentOff: new(20)})}}))(t)
	Must(shop.Cancel(b.ID))(t)
	shop.Await(b.ID, tracker.Cancelled)
	Must(shop.DB(t, "ledger").Exec(t.Context(), "UPDATE holds SET revision = 0, refund = 0, discount_refund = 0 WHERE booking_id = $1", b.ID))(t)

	Must(client.Post[booking.BookingView](t.Context(), shop.Operator, "/bookings/"+b.ID.String()+"/refunds", "1", booking.RefundRequest{Amount: 300, Reason: "sorry"}))(t)
	Eventually(t, func() error {
		var got []int64
		for _, e := range Read[httpapi.Page[ledger.Entry]](shop, "/accounts/supplier:"+slot+"/entries").Items {
			got = append(got, e.Amount)
		}
		if want := []int64{1000, -200, -50, -300, -75}; !slices.Equal(got, want) {
			return fmt.Errorf("the supplier's entries are %v, want %v", got, want)
		}
		return nil
	})
}
