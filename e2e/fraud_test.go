package e2e

import (
	"testing"
	"time"

	. "github.com/pavane-saga/pavane/e2e/harness"
	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/services/tracker"
)

func TestFraudAcrossARestart(t *testing.T) {
	t.Parallel()
	const window = 4 * time.Second
	system := New(t, Options{Apart: []string{"fraud"}, Env: []string{"PAVANE_FRAUD_VELOCITY_LIMIT=2", "PAVANE_FRAUD_VELOCITY_WINDOW=" + window.String()}})
	shop, fraud := system.Shop(t), system.Processes("fraud")[0]
	slot, honest, liar := shop.Slot(20), shop.User(9*Price), shop.User(9*Price)

	// One request waits for a scorer that never answers.
	Check(t, fraud.Stop())
	fraud.Env = []string{"PAVANE_FRAUD_SCORER=" + Must(FreeAddress())(t), "PAVANE_FRAUD_SCORER_PATIENCE=1h"}
	Check(t, fraud.Start(t.Context()))
	unscored := Request(shop.User(Price), slot)
	Check(t, shop.Publish(t.Context(), unscored))
	awaitCount(t, system, "fraud", "SELECT count(*) FROM checks WHERE state = 'SCORING'", 1)
	Check(t, fraud.Stop())

	// Half of these users have a time that still counts.
	Must(system.DB(t, "fraud").Exec(t.Context(), `INSERT INTO velocities SELECT 'earlier-' || n,
		jsonb_build_array(1, extract(epoch FROM now())::bigint + CASE n % 2 WHEN 0 THEN 3600 ELSE -3600 END) FROM generate_series(1, 2500) n`))(t)

	var backlog []*events.BookingRequested
	for i := range 4 {
		if i == 2 {
			time.Sleep(window)
		}
		backlog = append(backlog, Request(honest, slot))
		Check(t, shop.Publish(t.Context(), backlog[i]))
	}
	fraud.Env = nil
	Check(t, fraud.Start(t.Context()))
	for _, request := range append(backlog, unscored) {
		shop.Await(request.BookingID, tracker.Completed)
	}

	caughtUp := time.Now().Format(time.RFC3339Nano)
	awaitCount(t, system, "fraud", "SELECT count(*) FROM backlog WHERE since > '"+caughtUp+"'", 1)
	var lies []*events.BookingRequested
	for i := range 6 {
		lies = append(lies, Request(liar, slot))
		lies[i].OccurredAt = time.Now().Add(time.Duration(i-7) * time.Hour)
	}
	wantEqual(t, "requests blocked despite their false times", publishAndCount(shop, lies...)[events.FraudBlocked], 4)

	awaitCount(t, system, "fraud", "SELECT count(*) FROM velocities WHERE user_id ~ '^earlier-.*[13579]$'", 0)
	awaitCount(t, system, "fraud", "SELECT count(*) FROM velocities WHERE user_id ~ '^earlier-'", 1250)
}
