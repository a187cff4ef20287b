//go:build slow

// Package trackerscale checks that no read of the tracker grows with its history.
package trackerscale

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	. "github.com/pavane-saga/pavane/e2e/harness"
	"github.com/pavane-saga/pavane/internal/client"
)

var (
	size   = flag.Int("sagas", 1_000_000, "how many sagas to store")
	within = flag.Duration("within", 0, "fail if a read takes longer; for a quiet machine")
)

// History is skewed so that a filter's values are common, but far back or never together:
// the oldest 40% are one slot's, mostly sold out, and the newest 10% wait on a stopped ledger.
const fill = `INSERT INTO sagas (booking_id, seen, started_at, last_event_at, heard_at, failed_attempt, resolved_attempt,
		refunded_attempt, card, created, keep_coupons, pruned, state, waiting_on, reason, user_id, slot_id)
	SELECT lpad(to_hex(n), 32, '0')::uuid, 1, at, at, at, 0, 0, 0, false, false, false, false, state,
		CASE state WHEN 'STARTED' THEN 'ledger' WHEN 'MANUAL_REVIEW' THEN 'operator' ELSE '' END,
		CASE state WHEN 'FAILED' THEN 'SOLD_OUT' WHEN 'CANCELLED' THEN 'CANCELLED' ELSE '' END,
		CASE WHEN n % 20 = 1 THEN 'reseller' ELSE 'user-' || n % 100000 END,
		CASE WHEN share < 0.4 THEN 'flash' WHEN n % 25 = 0 THEN 'scattered' ELSE 'slot-' || n % 1000 END
	FROM generate_series($1::int, $2) n,
		LATERAL (SELECT n / $3::float AS share, now() - ($3 - n) * interval '10 ms' AS at) place,
		LATERAL (SELECT CASE WHEN share > 0.9 THEN 'STARTED' WHEN n % 10007 = 0 THEN 'MANUAL_REVIEW'
			WHEN share < 0.4 AND n % 10 > 0 THEN 'FAILED' WHEN share >= 0.4 AND n % 7 = 0 THEN 'CANCELLED' ELSE 'COMPLETED' END AS state) standing`

func paths() []string {
	queries := []string{"/sagas?limit=100"}
	for _, choices := range [][]string{
		{"userId=reseller", "userId=user-7"}, {"slotId=flash", "slotId=scattered"}, {"reason=SOLD_OUT", "reason=EXPIRED"}, {"stuck=true"},
		{"state=STARTED", "state=COMPENSATING", "state=MANUAL_REVIEW", "state=FAILED", "state=CANCELLED"},
	} {
		for _, query := range queries {
			for _, choice := range choices {
				queries = append(queries, query+"&"+choice)
			}
		}
	}
	return append(queries, "/sagas?limit=1000&cursor=5000", "/sagas?slotId=flash&cursor=5000", "/sagas?state=FAILED&cursor=5000",
		"/sagas/00000000-0000-0000-0000-000000000001", "/sagas/activity", "/sagas/sale?slotId=flash", "/sagas/sale?slotId=scattered")
}

var (
	wholeTable = regexp.MustCompile(`(Seq Scan on saga|Bitmap Heap Scan on sagas ).*`)
	rowCount   = regexp.MustCompile(`(?:actual rows=|Rows Removed by Filter: )(\d+)`)
)

func TestEveryReadFollowsAnIndex(t *testing.T) {
	dir := Must(os.MkdirTemp("", "pavane-scale-"))(t) // PostgreSQL's user could not enter t.TempDir
	t.Cleanup(func() { Check(t, os.RemoveAll(dir)) })
	infra := Must(StartInfra(t.Context(), InfraOptions{Dir: dir, Postgres: []string{
		"autovacuum=off", "shared_preload_libraries=auto_explain",
		"auto_explain.log_min_duration=0", "auto_explain.log_analyze=on", "auto_explain.log_timing=off",
	}}))(t)
	t.Cleanup(func() { Check(t, infra.Close()) })
	system := Must(Prepare(t.Context(), infra))(t)
	t.Cleanup(func() { Check(t, system.Close()) })
	Check(t, system.Add("tracker").Start(t.Context()))
	db := system.DB(t, "tracker")

	// The first statistics are stale, as they are when a sale opens: they know nothing of the slots to come.
	Must(db.Exec(t.Context(), strings.Replace(fill, "'flash'", "'earlier-' || n", 1), 1, 2000, *size))(t)
	Must(db.Exec(t.Context(), "ANALYZE sagas"))(t)
	Must(db.Exec(t.Context(), fill, 2001, *size, *size))(t)
	Must(db.Exec(t.Context(), `INSERT INTO saga_log (booking_id, entries) -- one entry, with an id, a type and zeros
		SELECT booking_id, uuid_send(booking_id) || '\x20'::bytea || 'BookingRequested'::bytea || '\x0000000000'::bytea FROM sagas`))(t)
	readAll(t, system, "stale statistics")
	Must(db.Exec(t.Context(), "VACUUM ANALYZE sagas, saga_log"))(t)
	readAll(t, system, "fresh statistics")
}

func readAll(t *testing.T, system *System, when string) {
	log := filepath.Join(system.Infra.Dir, "postgres", "postgres.log")
	before := len(Must(os.ReadFile(log))(t))
	var slowest time.Duration
	var slowestPath string
	for _, path := range paths() {
		start := time.Now()
		Must(client.Get[json.RawMessage](t.Context(), system.Operator, path))(t)
		if took := time.Since(start); took > slowest {
			slowest, slowestPath = took, path
		}
	}
	plans := string(Must(os.ReadFile(log))(t)[before:])
	most := 0
	for _, match := range rowCount.FindAllStringSubmatch(plans, -1) {
		most = max(most, Must(strconv.Atoi(match[1]))(t))
	}
	t.Logf("%s: %d reads; no step of a plan met over %d rows; the slowest took %s: %s", when, len(paths()), most, slowest, slowestPath)
	if scan := wholeTable.FindString(plans); scan != "" || most == 0 || most > 20_000 {
		t.Errorf("%s: want plans that follow an index for at most 20,000 rows; got %d rows. %s", when, most, scan)
	}
	if *within > 0 && slowest > *within {
		t.Errorf("%s: want every read within %s", when, *within)
	}
}
