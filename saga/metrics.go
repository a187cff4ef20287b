package saga

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/twmb/franz-go/pkg/sr"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/pavane-saga/pavane/events"
)

// monitor is the part of a Runtime that says how it is doing.
type monitor struct {
	takesCalls atomic.Bool // it has its tables and schemas, and runs batches
	stalled    atomic.Bool // the last try at a batch met an outage
	registry   *sr.Client

	batchSize, batchSeconds prometheus.Histogram
	emitted                 map[*events.Type]prometheus.Counter
	gauges                  []*sampledGauge

	spans  *sdktrace.TracerProvider // nil without an endpoint, as is tracer
	tracer trace.Tracer
}

func (rt *Runtime) openMonitor(ctx context.Context) (err error) {
	metrics := promauto.With(rt.Metrics)
	rt.batchSize = metrics.NewHistogram(prometheus.HistogramOpts{
		Name: "pavane_batch_size", Help: "Events and commands in a committed batch.", Buckets: prometheus.ExponentialBuckets(1, 2, 13),
	})
	rt.batchSeconds = metrics.NewHistogram(prometheus.HistogramOpts{
		Name: "pavane_batch_duration_seconds", Help: "From the start of a batch's transaction to its commit.", Buckets: prometheus.ExponentialBuckets(0.001, 2, 14),
	})
	emitted := metrics.NewCounterVec(prometheus.CounterOpts{Name: "pavane_events_emitted_total", Help: "Events committed to the outbox."}, []string{"event"})
	rt.emitted = map[*events.Type]prometheus.Counter{}
	for _, t := range rt.service.Emitted() {
		rt.emitted[t] = emitted.WithLabelValues(t.Name)
	}

	rt.sample("pavane_dependency_up", "1 if the service's last check of it passed, and else 0.", "dependency", rt.readDependencies)
	rt.sample("pavane_consumer_lag", "Records past the group's committed offsets. Each replica reports the whole group.", "topic", rt.readLag)
	// Outbox ids rise with time, so the first in the index is the oldest.
	rt.Gauge("pavane_outbox_age_seconds", "How long the oldest unsent event has waited.", "",
		"SELECT greatest(0, extract(epoch FROM now() - (SELECT created_at FROM outbox ORDER BY id LIMIT 1)))")
	rt.Gauge("pavane_dead_letters", "Parked records, up to 10000.", "", "SELECT count(*) FROM (SELECT FROM dead_letters LIMIT 10000) parked")

	if rt.registry, err = rt.Config.Registry(); err != nil {
		return err
	}
	return rt.openTracer(ctx)
}

// observe counts and traces a batch that has committed.
func (rt *Runtime) observe(tx *Tx, messages []Message, outgoing []outboxRow) {
	now := time.Now()
	rt.batchSize.Observe(float64(len(messages)))
	rt.batchSeconds.Observe(now.Sub(tx.began).Seconds())
	for i := range outgoing {
		e := outgoing[i].event
		rt.emitted[e.Type()].Inc()
		if tx.emitted != nil {
			tx.emitted(e)
		}
	}
	if rt.tracer != nil {
		rt.traceBatch(messages, outgoing, tx.began, now)
	}
}
