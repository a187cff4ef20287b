package sagatest_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/saga"
	"github.com/pavane-saga/pavane/saga/sagatest"
)

func TestEveryOrderIsTriedOnceWithNewIDs(t *testing.T) {
	type history struct {
		names []string
		ids   map[uuid.UUID]bool
	}
	service := saga.Service[history]{Rules: saga.OnEach(events.All, func(h *history, e events.Event, _ time.Time) {
		h.names, h.ids[e.Head().EventID] = append(h.names, e.Type().Name), true
	})}
	orders := map[string]int{}
	sagatest.EveryOrder(t, service, func() *history { return &history{ids: map[uuid.UUID]bool{}} },
		[]events.Event{&events.BookingCreated{}, &events.BookingConfirmed{}, &events.BookingCancelled{}},
		func(h *history, _ []events.Event) {
			order := strings.Join(h.names, " ")
			if orders[order]++; orders[order] > 1 || len(h.ids) != 6 {
				t.Errorf("this order came %d times, with %d ids", orders[order], len(h.ids))
			}
		})
	if len(orders) != 90 {
		t.Errorf("%d orders were tried, want 6!/2³ = 90", len(orders))
	}
}
