package main

import (
	"slices"
	"testing"

	"github.com/google/uuid"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/saga/sagatest"
)

func empty() *state { return &state{map[uuid.UUID]award{}} }

func changes(emitted []events.Event) (all []int64) {
	for _, e := range emitted {
		all = append(all, e.(*PointsChanged).Change)
	}
	return all
}

func TestARepeatUnderANewIDEarnsNothingMore(t *testing.T) {
	booking := sagatest.Facts("ada", 4250)
	sagatest.EveryOrder(t, service, empty, []events.Event{&events.BookingConfirmed{Facts: booking}}, func(s *state, emitted []events.Event) {
		if got := changes(emitted); s.awards[booking.BookingID].Points != 42 || !slices.Equal(got, []int64{42}) {
			t.Errorf("left %+v and emitted %v, want 42 once", s.awards, got)
		}
	})
}

func TestACancelledBookingEarnsNothingInAnyOrder(t *testing.T) {
	booking := sagatest.Facts("ada", 4250)
	both := []events.Event{&events.BookingConfirmed{Facts: booking}, &events.BookingCancelled{Facts: booking}}
	sagatest.EveryOrder(t, service, empty, both, func(s *state, emitted []events.Event) {
		if got := changes(emitted); s.awards[booking.BookingID].Points != 0 || got != nil && !slices.Equal(got, []int64{42, -42}) {
			t.Errorf("left %+v and emitted %v, want no points", s.awards, got)
		}
	})
}

func TestPointsAreStoredAndPublished(t *testing.T) {
	running := sagatest.Start(t, service)
	kept, overtaken := sagatest.Facts("ada", 4250), sagatest.Facts("ada", 900)

	first := running.Deliver(&events.BookingConfirmed{Facts: kept}, &events.BookingCancelled{Facts: overtaken})
	late := running.Deliver(&events.BookingConfirmed{Facts: kept}, &events.BookingConfirmed{Facts: overtaken})
	if !slices.Equal(changes(first), []int64{42}) || len(late) > 0 {
		t.Errorf("emitted %v and then %v, want 42 and then nothing", changes(first), changes(late))
	}
	var points int64
	if err := running.DB.QueryRow(t.Context(), "SELECT sum(points) FROM awards WHERE user_id = 'ada'").Scan(&points); err != nil || points != 42 {
		t.Errorf("ada has %d points (%v), want 42", points, err)
	}
}
