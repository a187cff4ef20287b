package booking

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/saga"
)

// outcomes counts, times and traces how bookings end.
type outcomes struct {
	rt       *saga.Runtime
	total    *prometheus.CounterVec
	duration *prometheus.HistogramVec
}

func (o *outcomes) register(rt *saga.Runtime) {
	metrics := promauto.With(rt.Metrics)
	o.rt = rt
	o.total = metrics.NewCounterVec(prometheus.CounterOpts{
		Name: "pavane_booking_outcomes_total", Help: "Bookings that were confirmed, failed or cancelled.",
	}, []string{"outcome", "reason"})
	o.duration = metrics.NewHistogramVec(prometheus.HistogramOpts{
		Name: "pavane_saga_duration_seconds", Help: "From when booking first saw a request to its first outcome.",
		Buckets: []float64{0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 900},
	}, []string{"outcome"})
	// An alert sees the first rise of a counter only if it saw the zero before it.
	o.total.WithLabelValues(string(Confirmed), "")
	o.total.WithLabelValues(string(Failed), events.Expired)
	o.duration.WithLabelValues(string(Confirmed))

	rt.Gauge("pavane_manual_reviews", "Bookings that wait for an operator.", "", "SELECT count(*) FROM bookings WHERE in_review")
	rt.Gauge("pavane_bookings_paused", "1 while new HTTP bookings are refused.", "", "SELECT count(*) FROM pauses")
}

func (o *outcomes) note(s *State, e events.Event) {
	outcome, reason, first := Confirmed, "", true
	switch e := e.(type) {
	case *events.BookingConfirmed:
	case *events.BookingFailed:
		outcome, reason = Failed, e.Reason
	case *events.BookingCancelled:
		outcome, reason, first = Cancelled, e.Reason, !e.WasConfirmed
	default:
		return
	}
	o.total.WithLabelValues(string(outcome), reason).Inc()
	if head := e.Head(); first {
		began := s.Bookings[head.BookingID].CreatedAt
		o.duration.WithLabelValues(string(outcome)).Observe(max(0, head.OccurredAt.Sub(began).Seconds()))
		o.rt.RootSpan(head.BookingID, began, head.OccurredAt, string(outcome), reason)
	}
}
