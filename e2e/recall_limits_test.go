package e2e

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	. "github.com/pavane-saga/pavane/e2e/harness"
	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/internal/system/client"
	"github.com/pavane-saga/pavane/internal/system/embedded/postgres"
	"github.com/pavane-saga/pavane/saga"
	"github.com/pavane-saga/pavane/services/inventory"
)

// hall is inventory alone, with one slot of two places.
type hall struct {
	hosted
	t      *testing.T
	system *System
}

func openHall(t *testing.T, system *System, service saga.Runnable) *hall {
	h := &hall{hostService(t, system, service), t, system}
	h.awaitReady(t)
	Must(h.resize(2))(t)
	return h
}

func withoutAdoptions() saga.Runnable {
	service := inventory.New()
	service.Adoptions = nil
	return service
}

func (h *hall) resize(capacity int64) (inventory.Slot, error) {
	return client.Put(h.t.Context(), h.api, "/slots/hall", inventory.Slot{Capacity: capacity, SupplierID: "hall", StartsAt: time.Now().Add(time.Hour)})
}

func (h *hall) reserve() events.Facts {
	facts := Request(Name("user"), "hall").Facts
	Check(h.t, h.system.Publish(h.t.Context(), &events.PromoReserved{Facts: facts}))
	return facts
}

// awaitHeld waits until that many places are held, and all that says so is published.
func (h *hall) awaitHeld(places int) {
	h.t.Helper()
	awaitCount(h.t, h.system, "inventory", "SELECT coalesce(sum(held), -1) FROM slots", places)
	awaitCount(h.t, h.system, "inventory", "SELECT count(*) FROM outbox", 0)
}

func (h *hall) pavane(args ...string) Result {
	return h.system.Shop(h.t).Try("", append(args, "--url", h.api.URL)...)
}

func TestACrowdOfReadsLeavesAServiceReady(t *testing.T) {
	t.Parallel()
	service := inventory.New()
	var rt *saga.Runtime
	setup := service.Setup
	service.Setup = func(given *saga.Runtime) error { rt = given; return setup(given) }
	h := openHall(t, prepareAlone(t), service)
	for range rt.DB.Config().MaxConns {
		defer Must(rt.DB.Acquire(t.Context()))(t).Release()
	}
	h.awaitReady(t)
	Check(t, rt.Read(t.Context(), func() error { return nil }))
}

func TestAServiceWithNoAdoptionsStopsUntilTheLossIsAccepted(t *testing.T) {
	t.Parallel()
	h := openHall(t, prepareAlone(t), withoutAdoptions())
	mustSay(t, h.pavane("repair", "inventory", "--accept-loss").Stderr, "there is no loss to accept")
	restore := backUp(t, h.system, "inventory")
	h.reserve()
	h.awaitHeld(1)
	restore()

	mustSay(t, awaitStopped(t, h.api, "inventory").Reason, "no adoption", "slot-reserved")
	mustSay(t, fmt.Sprint(h.Ready(t.Context())), "inventory has stopped, because its database has gone back in time")
	mustSay(t, h.pavane("repair", "inventory").Stdout, "has stopped, with 1 events not recalled")
	if _, err := h.resize(3); client.Code(err) != "UNAVAILABLE" {
		t.Errorf("a call got %v, want UNAVAILABLE", err)
	}
	h.reserve()
	h.stop()
	h.hosted = hostService(t, h.system, withoutAdoptions())
	awaitStopped(t, h.api, "inventory")
	h.awaitHeld(0)

	mustSay(t, h.pavane("repair", "inventory", "--accept-loss").Stdout, "inventory goes on, and parks 1 events")
	h.awaitHeld(1)
	h.awaitReady(t)
	mustSay(t, awaitLetters(t, h.api, "inventory", 1, func(saga.DeadLetter) bool { return true })[0].Cause, "not recalled")
	h.stop()
	wantEqual(t, "answers to two requests, of which none is decided twice", countRecords(t, h.system, &events.SlotReserved{}), 2)
}

func TestARestartACrashAndAnUpgradeStopNoService(t *testing.T) {
	t.Parallel()
	system := prepareAlone(t)
	dir := filepath.Join(system.Dir, "postgres")
	server := Must(postgres.Start(t.Context(), dir))(t)
	t.Cleanup(func() { server.Close() })
	system.Databases["inventory"] = Must(server.Database(t.Context(), "inventory"))(t)
	h := openHall(t, system, withoutAdoptions())
	Must(h.resize(10))(t)
	for i, stop := range []func(*postgres.Server) error{(*postgres.Server).Close, (*postgres.Server).Crash} {
		h.reserve()
		h.awaitHeld(2*i + 1)
		Check(t, stop(server))
		h.reserve()
		server = Must(postgres.Start(t.Context(), dir))(t)
		restarted := time.Now()
		h.awaitHeld(2*i + 2)
		t.Log("it resumed after", time.Since(restarted).Round(time.Millisecond))
	}
	h.stop()
	wantEqual(t, "answers", countRecords(t, system, &events.SlotReserved{}), 4)

	// The released build leaves no record of how far it has come, and its events' ids are not signed.
	expire(t, system, &events.SlotReserved{})
	expire(t, system, &events.SlotChanged{})
	Check(t, system.Publish(t.Context(), &events.SlotReserved{Facts: Request("someone", "hall").Facts}))
	Must(system.DB(t, "inventory").Exec(t.Context(), asReleased))(t)
	h.hosted = hostService(t, system, withoutAdoptions())
	h.reserve()
	h.awaitHeld(5)
	awaitCount(t, system, "inventory", "SELECT count(*) FROM dead_letters", 0)
}

const asReleased = "UPDATE recall SET history = 'UNRECORDED'; TRUNCATE recall_stamp, writers, input_offsets, output_offsets"

func TestAnEmptyDatabaseAndABackupFromBeforeTheUpgradeAreRecalled(t *testing.T) {
	t.Parallel()
	h := openHall(t, prepareAlone(t), inventory.New())
	restore := backUp(t, h.system, "inventory")
	h.reserve()
	h.awaitHeld(1)
	for _, goBack := range []func(){
		func() { restore(); Must(h.system.DB(t, "inventory").Exec(t.Context(), asReleased))(t) },
		func() {
			h.system.Databases["inventory"] = Must(h.system.Infra.Postgres.Database(t.Context(), Name("empty")))(t)
		},
	} {
		h.stop()
		goBack()
		h.hosted = hostService(t, h.system, inventory.New())
		h.awaitReady(t)
		wantEqual(t, "places held", Must(client.Get[inventory.Slot](t.Context(), h.api, "/slots/hall"))(t).Held, 1)
	}
	h.reserve()
	h.awaitHeld(2)
	h.stop()
	wantEqual(t, "answers", countRecords(t, h.system, &events.SlotReserved{}), 2)

	h.system.Databases["inventory"] = Must(h.system.Infra.Postgres.Database(t.Context(), Name("empty")))(t)
	expire(t, h.system, &events.SlotReserved{})
	h.hosted = hostService(t, h.system, inventory.New())
	mustSay(t, awaitStopped(t, h.api, "inventory").Reason, "do not reach back", "slot-reserved")
}

func TestRecallGivesBackFirstIfAReleaseWasNeverPublished(t *testing.T) {
	t.Parallel()
	h := openHall(t, prepareAlone(t), inventory.New())
	first, _ := h.reserve(), h.reserve()
	h.awaitHeld(2)
	restore := backUp(t, h.system, "inventory")
	withhold(t, h.system, h.api, "inventory", &events.SlotReleased{}, func() {
		first.EventID = [16]byte{}
		Check(t, h.system.Publish(t.Context(), &events.BookingExpired{Facts: first, Cause: events.Cause{Reason: events.Expired}}))
	})
	third := h.reserve()
	h.awaitHeld(2)
	restore()
	awaitEpoch(t, h.system, "inventory")
	h.awaitHeld(2)
	awaitCount(t, h.system, "inventory", fmt.Sprintf("SELECT count(*) FROM reservations WHERE (booking_id, state) IN (('%s', 'RELEASED'), ('%s', 'HELD'))",
		first.BookingID, third.BookingID), 2)
	h.stop()
	wantEqual(t, "releases", countRecords(t, h.system, &events.SlotReleased{}), 1)
}

func TestAForgottenEventThatComesLateIsRecalledToo(t *testing.T) {
	t.Parallel()
	h := openHall(t, prepareAlone(t), inventory.New())
	restore := backUp(t, h.system, "inventory")
	late := withhold(t, h.system, h.api, "inventory", &events.SlotChanged{}, func() { Must(h.resize(7))(t) })
	restore()
	awaitEpoch(t, h.system, "inventory")
	awaitCount(t, h.system, "inventory", "SELECT capacity FROM slots", 2)
	Check(t, kafkaOf(t, h.system).ProduceSync(t.Context(), late).FirstErr())
	awaitCount(t, h.system, "inventory", "SELECT capacity FROM slots", 7)
}

func TestRecallStopsIfALimitWouldBeBroken(t *testing.T) {
	t.Parallel()
	h := openHall(t, prepareAlone(t), inventory.New())
	restore := backUp(t, h.system, "inventory")
	withhold(t, h.system, h.api, "inventory", &events.SlotChanged{}, func() { Must(h.resize(3))(t) })
	for range 3 {
		h.reserve()
	}
	h.awaitHeld(3)
	restore()
	status := awaitStopped(t, h.api, "inventory")
	mustSay(t, status.Reason, "cannot adopt SlotReserved", "within_capacity")
	wantEqual(t, "events that remain", status.Remaining, 1)
	h.awaitHeld(2)
}
