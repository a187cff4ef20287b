package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/uuid"

	. "github.com/pavane-saga/pavane/e2e/harness"
	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/internal/system/client"
	"github.com/pavane-saga/pavane/services/booking"
	"github.com/pavane-saga/pavane/services/tracker"
)

const monitoringDir = "../deploy/monitoring/"

// awaitMetrics waits until, for each pattern, a line that the processes serve starts with it.
func awaitMetrics(t *testing.T, s *System, patterns ...string) {
	t.Helper()
	Eventually(t, func() (missing error) {
		var served []byte
		for _, p := range s.Processes("") {
			served = append(served, Must(Fetch(t.Context(), p.URL()+"/metrics"))(t)...)
		}
		for _, pattern := range patterns {
			if !regexp.MustCompile("(?m)^" + pattern).Match(served) {
				missing = errors.Join(missing, fmt.Errorf("no metric matches %s", pattern))
			}
		}
		return missing
	})
}

func (c connected) metrics(t *testing.T) {
	shop := c.Shop(t)
	r := newReceiver(shop, http.StatusInternalServerError, "BookingFailed")
	defer remove(shop, r.path)
	Check(t, shop.Publish(t.Context(), &events.CancellationRequested{Header: events.Header{BookingID: uuid.New()}}))
	bookOne(shop, shop.User(Price))
	publishAndCount(shop, Request(shop.User(Price), shop.Slot(0)))
	patterns := []string{
		`pavane_booking_outcomes_total{outcome="FAILED",reason="SOLD_OUT",service="booking"} [1-9]`,
		`pavane_saga_duration_seconds_count{outcome="CONFIRMED",service="booking"} [1-9]`,
		`pavane_events_emitted_total{event="FundsHeld",service="ledger"} [1-9]`,
		`pavane_sagas_stuck{service="tracker",waiting_on="publisher"} [1-9]`,
		`pavane_deliveries_retrying{destination="webhook ` + r.hook.ID + `",service="notification"} [1-9]`,
	}
	for _, file := range []string{monitoringDir + "dashboard.json", monitoringDir + "alerts.yaml", "../docs/monitoring.md", "../docs/runbook.md"} {
		names := regexp.MustCompile(`pavane_\w+`).FindAllString(string(Must(os.ReadFile(file))(t)), -1)
		if names == nil {
			t.Errorf("%s names no metric", file)
		}
		for _, name := range names {
			if !strings.HasPrefix(name, "pavane_audit_") { // those are pavane-audit's, which has its own test
				patterns = append(patterns, "(# TYPE )?"+name+"[{ ]")
			}
		}
	}
	awaitMetrics(t, c.System, patterns...)
}

func (c connected) pause(t *testing.T) {
	s := newSolo(t, c.System)
	earlier := Must(s.startBooking("earlier"))(t).ID
	Must(client.Put(t.Context(), s.Operator, "/bookings/pause", booking.Pause{Reason: "the ledger is being moved"}))(t)
	wantEqual(t, "who paused", Read[booking.Pause](s.Shop, "/bookings/pause").Actor, "key:operator")
	wantEqual(t, "who paused, for a customer", Must(client.Get[booking.Pause](t.Context(), s.As(s.user, "customer"), "/bookings/pause"))(t).Actor, "")
	for _, p := range c.Processes("booking") {
		book := func(key string) (booking.BookingView, error) {
			return client.Post[booking.BookingView](t.Context(), client.Client{URL: p.URL(), Key: s.Client.Key}, "/bookings", key,
				booking.BookRequest{UserID: s.user, SlotID: s.slot, Quantity: 1})
		}
		for _, key := range []string{"", "later"} {
			_, err := book(key)
			wantEqual(t, "the detail", wantRefusal(t, err, http.StatusServiceUnavailable, "BOOKINGS_PAUSED").Detail, "new bookings are paused: the ledger is being moved")
		}
		wantEqual(t, "the booking of a repeated key", Must(book("earlier"))(t).ID, earlier)
	}
	published := s.publish(1)[0]
	s.Await(published, tracker.Completed)
	awaitMetrics(t, c.System, `pavane_bookings_paused{service="booking"} 1`)

	remove(s.Shop, "/bookings/pause")
	s.expectSold(earlier, published, Must(s.startBooking("later"))(t).ID)
}

// expectUnready waits until /readyz gives the complaint, and checks whether a load balancer would still send calls.
func (f *fragile) expectUnready(t *testing.T, complaint string, takesCalls bool) {
	t.Helper()
	Eventually(t, func() error {
		if _, err := Fetch(t.Context(), f.process.URL()+"/readyz"); err == nil || !strings.Contains(err.Error(), complaint) {
			return fmt.Errorf("/readyz does not say %q: %w", complaint, err)
		}
		return nil
	})
	Eventually(t, func() error {
		if _, err := Fetch(t.Context(), f.process.URL()+"/readyz/calls"); takesCalls != (err == nil) {
			return fmt.Errorf("/readyz/calls passing should be %t: %w", takesCalls, err)
		}
		return nil
	})
}

func (f *fragile) lagAndIdleCost(t *testing.T) {
	s := newSolo(t, f.System)
	lock := holdOpen(t, f.System, "inventory", "SELECT FROM slots WHERE id = $1 FOR UPDATE", s.slot)
	ids := s.publish(7)
	awaitMetrics(t, f.System, // on a slow machine the relay may send some twice
		`pavane_consumer_lag{service="inventory",topic="`+f.Bus.TopicPrefix+`promo-reserved"} ([7-9]|[1-3]\d)$`,
		`pavane_consumer_lag{service="fraud",topic="`+f.Bus.TopicPrefix+`booking-requested"} 0$`)
	Check(t, lock.Rollback(t.Context()))
	s.expectSold(ids...)

	awaitRest(t, f.System)
	awaitCount(t, f.System, "notification", "SELECT (SELECT count(*) FROM notices) + (SELECT count(*) FROM river_job) + (SELECT count(*) FROM processed_events)", 0)
	awaitCount(t, f.System, "fraud", "SELECT (SELECT count(*) FROM river_job) + (SELECT count(*) FROM river_queue)", 0)
}

func TestAlertsAndTheDashboardPassPromtool(t *testing.T) {
	t.Parallel()
	promtool := Need(t, "promtool")
	// As recording rules, the dashboard's queries can be parsed too.
	queries := "groups:\n- name: dashboard\n  rules:\n"
	for i, query := range regexp.MustCompile(`"expr": ("(?:[^"\\]|\\.)+")`).FindAllSubmatch(Must(os.ReadFile(monitoringDir+"dashboard.json"))(t), -1) {
		queries += "  - record: panel" + strconv.Itoa(i) + "\n    expr: " + strings.ReplaceAll(string(query[1]), "$__rate_interval", "1m") + "\n"
	}
	if !strings.Contains(queries, "record") {
		t.Error("the dashboard has no query")
	}
	queryFile := t.TempDir() + "/queries.yaml"
	Check(t, os.WriteFile(queryFile, []byte(queries), 0o600))
	for _, args := range [][]string{
		{"check", "config", monitoringDir + "prometheus.yaml"}, {"test", "rules", monitoringDir + "alerts_test.yaml"}, {"check", "rules", queryFile},
	} {
		if output, err := exec.CommandContext(t.Context(), promtool, args...).CombinedOutput(); err != nil {
			t.Errorf("promtool %s: %v\n%s", args, err, output)
		}
	}
}

func TestEachAlertHasARuleTestAndAPlaceInTheRunbook(t *testing.T) {
	t.Parallel()
	alerts := regexp.MustCompile(`alert: (\w+)`).FindAllSubmatch(Must(os.ReadFile(monitoringDir+"alerts.yaml"))(t), -1)
	if alerts == nil {
		t.Fatal("there is no alert")
	}
	for _, file := range []string{monitoringDir + "alerts_test.yaml", "../docs/runbook.md"} {
		text := Must(os.ReadFile(file))(t)
		for _, alert := range alerts {
			if !bytes.Contains(text, alert[1]) {
				t.Errorf("%s lacks %s", file, alert[1])
			}
		}
	}
}
