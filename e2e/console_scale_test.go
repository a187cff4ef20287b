//go:build slow

package e2e

import (
	"flag"
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	. "github.com/pavane-saga/pavane/e2e/harness"
	"github.com/pavane-saga/pavane/e2e/plans"
)

var (
	storedBookings = flag.Int("bookings", 1_000_000, "how many bookings the console's pages are timed over, with a tenth as many shows")
	pageLimit      = flag.Duration("within", 0, "fail if a page of the console takes longer; for a quiet machine")
)

const fillShows = `WITH added AS (INSERT INTO slots (id, capacity, supplier_id, starts_at, held, sold, version)
		SELECT CASE n WHEN 0 THEN 'flash' ELSE 'slot-' || n END, 1000, 'venue-' || n % 100, now() + (n - $1::int / 2) * interval '1 hour', 0, 0, 1
		FROM generate_series(0, $1::int) n RETURNING id)
	INSERT INTO listings (slot_id, name, time_zone, refund_percent, note, updated_by, words, deleted_version)
	SELECT id, 'Concert ' || id, 'Europe/Paris', 0, '', '', id || ' concert ' || id, 0 FROM added`

const fillPrices = `WITH policy AS (INSERT INTO policies (id, active) VALUES ('standard', true))
	INSERT INTO offers (slot_id, unit_price, currency, policy_id) SELECT 'slot-' || n, 4500, 'EUR', 'standard' FROM generate_series(1, $1::int) n`

const fillWallets = `WITH suppliers AS (INSERT INTO balances (account, currency, stripe, amount)
		SELECT 'supplier:venue-' || n, 'EUR', 0, 100 FROM generate_series(0, 99) n)
	INSERT INTO wallets (account, currency, available, held, deposited) SELECT 'wallet:user-' || n, 'EUR', 100, 0, 100 FROM generate_series(1, $1::int) n`

// It gives the milliseconds from following a link until each part of the page shows its first answer, with the names of its shows.
const timePage = `const turn = (to) => new Promise((done) => { addEventListener("hashchange", () => setTimeout(done), { once: true }); location.hash = to });
	await turn("/nowhere");
	(await import("/console/lib/load.js")).refresh(); // it forgets the names that it has looked up
	await new Promise((done) => setTimeout(done, 700));
	const start = performance.now();
	await turn(%q);
	while (document.querySelector(".loading, .pending")) await new Promise((done) => setTimeout(done));
	return document.querySelector("main .notice.bad")?.innerText ?? Math.round(performance.now() - start)`

func largeSystem(t *testing.T) *System {
	system, bookings := New(t, Options{}), *storedBookings
	for _, fill := range []struct {
		service, sql string
		args         []any
	}{
		{"inventory", fillShows, []any{bookings / 10}},
		{"booking", fillPrices, []any{bookings / 10}},
		{"ledger", fillWallets, []any{bookings / 10}},
		{"booking", plans.FillBookings, []any{1, bookings, bookings}},
		{"booking", `UPDATE bookings SET reviews = '[{"attempt": 1, "step": "capture", "openedAt": "2035-01-01T00:00:00Z"}]' WHERE in_review`, nil},
		{"tracker", plans.FillSagas, []any{1, bookings, bookings}},
	} {
		db := system.DB(t, fill.service)
		Must(db.Exec(t.Context(), fill.sql, fill.args...))(t)
		Must(db.Exec(t.Context(), "VACUUM ANALYZE"))(t)
	}
	return system
}

func TestPagesOfALargeConsoleAreTimed(t *testing.T) {
	system := largeSystem(t)
	b := openTab(startChromium(t), system.Operator.URL+"/#key="+system.Operator.Key, t)
	b.sees("tbody", "Concert slot-", "45.00 EUR")
	for _, page := range []string{
		"/shows", "/shows?q=slot-77", "/shows/flash", "/shows/flash?view=bookings", "/shows/flash?view=line", "/sell/slot-7",
		"/bookings", "/bookings?show=FAILED", "/bookings?show=HELD", "/bookings/00000000-0000-0000-0000-000000000007", "/reviews",
		"/customers", "/customers?q=user-77", "/customers?q=nobody", "/customers/reseller", "/prices", "/coupons", "/policies", "/payouts", "/payouts/venue-7",
		"/search?q=reseller", "/search?q=000000000007", "/search?q=nothing-has-this", "/flow", "/sagas", "/sagas?waitingOn=ledger", "/stuck", "/dead-letters",
	} {
		var times []time.Duration
		for range 3 {
			answer := b.run(fmt.Sprintf(timePage, page))
			milliseconds, err := strconv.Atoi(answer)
			if err != nil {
				t.Fatalf("%s says: %s", page, answer)
			}
			times = append(times, time.Duration(milliseconds)*time.Millisecond)
		}
		slices.Sort(times)
		if t.Logf("%8s %s", times[1], page); *pageLimit > 0 && times[1] > *pageLimit {
			t.Errorf("%s: want its median within %s", page, *pageLimit)
		}
	}
}
