package saga

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/sr"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/httpapi"
	"github.com/pavane-saga/pavane/internal/base/backoff"
	"github.com/pavane-saga/pavane/saga/deadletter"
	"github.com/pavane-saga/pavane/saga/internal/consumer"
	"github.com/pavane-saga/pavane/saga/internal/database"
	"github.com/pavane-saga/pavane/saga/internal/jobs"
	"github.com/pavane-saga/pavane/saga/internal/outbox"
	"github.com/pavane-saga/pavane/saga/internal/recall"
	"github.com/pavane-saga/pavane/saga/telemetry"
)

// Runtime is one running service, as its Setup sees it.
type Runtime struct {
	Name    string
	Config  Config
	DB      *pgxpool.Pool  // for reads, and for writes that emit nothing
	API     huma.API       // an operation that names no role needs the operator key
	Mux     *http.ServeMux // for paths outside the API, which need no key
	Codec   *events.Codec
	Log     *slog.Logger
	Metrics prometheus.Registerer // adds the label "service"

	member      Member
	service     service
	topicOf     map[*events.Type]string // of what it emits
	stepOf      map[*events.Type]Step   // of what it consumes
	tasks       []func(context.Context) error
	calls       chan input
	interrupted []input // calls whose batch the end of an epoch cut short

	batchDB  *pgxpool.Pool
	checkDB  *pgxpool.Pool // for health and the epoch
	registry *sr.Client
	input    consumer.Settings
	consumer atomic.Pointer[consumer.Consumer] // the latest, or nil
	recall   *recall.Recall
	outbox   *outbox.Outbox
	letters  deadletter.Store
	jobs     *jobs.Runner

	gauges       telemetry.Gauges
	batchMetrics *telemetry.BatchMetrics
	tracer       *telemetry.Tracer
	takesCalls   atomic.Bool // it has its tables and schemas
	hasTopics    atomic.Bool
	stalled      atomic.Bool // the last try at a batch met an outage
}

// newRuntime reaches nothing over the network.
func newRuntime(ctx context.Context, h *Host, m Member) (*Runtime, error) {
	s := m.Service.erase()
	if err := s.check(); err != nil {
		return nil, err
	}
	rt := &Runtime{
		Name: s.Service, Config: h.config, API: h.server.API, Mux: h.Mux, Log: slog.With("service", s.Service),
		Metrics: prometheus.WrapRegistererWith(prometheus.Labels{"service": s.Service}, h.metrics),
		member:  m, service: s, topicOf: map[*events.Type]string{}, stepOf: map[*events.Type]Step{}, calls: make(chan input, maxBatch),
	}
	for _, t := range s.Emitted() {
		rt.topicOf[t] = t.Topic(rt.Config.TopicPrefix)
	}
	for _, step := range s.Steps {
		rt.stepOf[step.Consumes] = step
	}
	if err := rt.openParts(ctx); err != nil {
		return nil, err
	}
	rt.addGauges()
	rt.letters.Serve(rt.API, rt.Name, rt.retry)
	rt.recall.Serve(rt.API)
	if !s.observer { // which always lags, and decides nothing
		rt.API = httpapi.Wrapped{API: rt.API, Around: rt.serveRoute}
	}
	if s.setup != nil {
		if err := s.setup(rt); err != nil {
			return nil, err
		}
	}
	return rt, rt.jobs.Open()
}

func (rt *Runtime) openParts(ctx context.Context) (err error) {
	s, config := rt.service, rt.Config
	if rt.registry, err = config.Registry(); err != nil {
		return err
	}
	rt.Codec = events.NewCodec(rt.registry, config.TopicPrefix)
	if rt.DB, rt.batchDB, err = database.OpenPools(ctx, rt.member.Database.URL); err != nil {
		return fmt.Errorf("%s: %w", rt.member.URLSetting(), err)
	}
	if rt.checkDB, err = database.OpenLane(ctx, rt.DB); err != nil {
		return err
	}
	rt.letters = deadletter.Store{DB: rt.DB, Log: rt.Log}
	rt.jobs = jobs.NewRunner(rt.DB, telemetry.WarningsOnly(rt.Name))
	rt.outbox, err = outbox.New(outbox.Settings{
		Service: rt.Name, Bus: config.Bus, Debezium: config.Relay == "debezium", DB: rt.DB, Letters: rt.letters, Log: rt.Log,
	})
	if err != nil {
		return err
	}
	rt.input = consumer.Settings{
		Bus: config.Bus, Admin: rt.Admin(), DB: rt.DB, Codec: rt.Codec, Letters: rt.letters, Log: rt.Log,
		Group: config.TopicPrefix + rt.Name, Topics: byTopic(config.TopicPrefix, s.Consumed()),
		Cares: s.cares, Gather: s.gather, Observer: s.observer, StartAtNewest: s.startAtNewest,
	}
	rt.recall = rt.newRecall()
	rt.gauges = telemetry.Gauges{Metrics: rt.Metrics, Log: rt.Log, Started: rt.hasTopics.Load}
	rt.batchMetrics = telemetry.NewBatchMetrics(rt.Metrics, s.Emitted())
	rt.tracer, err = telemetry.NewTracer(ctx, config.Tracing, rt.Name)
	return err
}

func byTopic(prefix string, types []*events.Type) map[string]*events.Type {
	topics := map[string]*events.Type{}
	for _, t := range types {
		topics[t.Topic(prefix)] = t
	}
	return topics
}

// Admin asks Kafka about topics and groups, over the service's own connections. Do not close it.
func (rt *Runtime) Admin() *kadm.Client { return kadm.NewClient(rt.outbox.Producer) }

// InIndexOrder runs reads that must follow an index. Statistics are at their most stale when
// a sale opens, and by them the planner would sort a whole slot, taking it for a few rows.
func (rt *Runtime) InIndexOrder(ctx context.Context, read func(pgx.Tx) error) error {
	return database.InIndexOrder(ctx, rt.DB, read)
}

// Go runs task from when the database is ready until the service stops. An error stops the process.
// Call it from Setup.
func (rt *Runtime) Go(task func(context.Context) error) { rt.tasks = append(rt.tasks, task) }

// Every is Go for work that repeats, with a pause between runs. An error is logged as "cannot <what>".
// A run is ended after 30 seconds, since a connection that has gone silent would hold it for ever.
func (rt *Runtime) Every(pause time.Duration, what string, work func(context.Context) error) {
	rt.repeat(pause, what, func(ctx context.Context) error { return database.WithTimeout(ctx, work) })
}

func (rt *Runtime) repeat(pause time.Duration, what string, work func(context.Context) error) {
	rt.Go(func(ctx context.Context) error {
		for backoff.Sleep(ctx, pause) == nil {
			if err := work(ctx); err != nil && ctx.Err() == nil {
				rt.Log.Warn("cannot "+what+"; will retry", "error", err)
			}
		}
		return nil
	})
}
