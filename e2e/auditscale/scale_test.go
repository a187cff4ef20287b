//go:build slow

// Package auditscale times pavane import and pavane audit on a large sale.
package auditscale

import (
	"encoding/json"
	"flag"
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/pavane-saga/pavane/e2e/harness"
	"github.com/pavane-saga/pavane/internal/audit"
	"github.com/pavane-saga/pavane/internal/auditapi"
	"github.com/pavane-saga/pavane/internal/client"
	"github.com/pavane-saga/pavane/services/booking"
	"github.com/pavane-saga/pavane/services/promo"
	"github.com/pavane-saga/pavane/services/tracker"
)

var bookings = flag.Int("bookings", 20_000, "how many bookings to audit; a tenth as many deposits are imported")

func TestMain(m *testing.M) { Main(m) }

// copies repeats the rows of one real booking for n from 1 to $N, with new ids and the imported users.
func copies(table, changes, where string) string {
	return `INSERT INTO ` + table + ` OVERRIDING SYSTEM VALUE SELECT copy.* FROM generate_series(1, $N) n, ` + table + ` real,
		concat('user-', n % ($N / 10)) customer_id, lpad(to_hex(n), 32, '0') new_id,
		jsonb_populate_record(real, jsonb_build_object(` + changes + `)) copy WHERE ` + where + " ORDER BY n;"
}

var fill = map[string]string{
	"booking": copies("bookings", "'id', new_id, 'seq', n + 1, 'user_id', customer_id", "true"),
	"inventory": copies("reservations", "'booking_id', new_id, 'user_id', customer_id", "true") +
		"UPDATE slots SET sold = sold + $N;",
	"promo": copies("redemptions", "'booking_id', new_id, 'user_id', customer_id", "true") + `
		UPDATE coupons SET redeemed = redeemed + $N;
		INSERT INTO user_uses SELECT code, 'user-' || n, 10 FROM coupons, generate_series(0, $N / 10 - 1) n;`,
	"ledger": "CREATE TEMP TABLE real_wallet AS SELECT customer FROM holds;" +
		copies("transfers", `'id', 4 * ($N + n) + real.id % 4, 'booking_id', new_id, 'from_account',
			CASE WHEN real.from_account LIKE 'wallet:%' THEN 'wallet:' || customer_id ELSE real.from_account END`, "real.booking_id IS NOT NULL") +
		copies("holds", "'booking_id', new_id, 'customer', 'wallet:' || customer_id", "true") + `
		UPDATE wallets SET available = available - 9000 WHERE account NOT IN (SELECT customer FROM real_wallet);
		UPDATE balances SET amount = amount * ($N + 1) WHERE account <> 'deposits';`,
}

func TestImportAndAuditALargeSale(t *testing.T) {
	n := *bookings / 10 * 10
	shop := New(t, Options{}).Shop(t)
	b := Must(shop.Book(booking.BookRequest{
		UserID: shop.User(Price), SlotID: shop.Slot(int64(n + 1)), Quantity: 1, CouponCodes: []string{shop.Coupon(promo.Coupon{PercentOff: new(10)})},
	}))(t)
	shop.Await(b.ID, tracker.Completed)

	var deposits strings.Builder
	deposits.WriteString("id,userId,amount,currency\n")
	for i := range n / 10 {
		fmt.Fprintf(&deposits, "first,user-%d,10000,EUR\n", i)
	}
	measure(shop, deposits.String(), "import", "deposits", "-")

	for service, sql := range fill {
		db := shop.DB(t, service)
		Must(db.Exec(t.Context(), strings.ReplaceAll(sql, "$N", strconv.Itoa(n))))(t)
		Must(db.Exec(t.Context(), "VACUUM ANALYZE"))(t)
	}
	var report audit.Report
	Check(t, json.Unmarshal([]byte(measure(shop, "", "audit", "--json")), &report))
	if report.Confirmed != n+1 {
		t.Errorf("%d bookings were found sound, want %d", report.Confirmed, n+1)
	}

	for _, service := range []string{"ledger", "inventory", "promo"} {
		var calls []time.Duration
		start := time.Now()
		for _, err := range client.Pages[auditapi.Fault](t.Context(), shop.Operator, "/audit/"+service+"/faults", nil) {
			Check(t, err)
			calls, start = append(calls, time.Since(start).Round(time.Millisecond)), time.Now()
		}
		t.Logf("each of %s's checks: %v", service, calls)
	}
}

// measure logs a command's time and peak memory.
func measure(shop Shop, stdin string, args ...string) string {
	cmd, start := shop.Command(shop.T.Context(), args...), time.Now()
	cmd.Stdin = strings.NewReader(stdin)
	result := Capture(shop.T, cmd)
	if result.Code != 0 {
		shop.T.Fatalf("pavane %v: %.2000s%s", args, result.Stdout, result.Stderr)
	}
	peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	shop.T.Logf("pavane %v: %s, %s of its own CPU, %d MB\n%s", args, time.Since(start).Round(time.Millisecond),
		(cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Round(time.Millisecond), peak/1e6, result.Stdout)
	return result.Stdout
}
