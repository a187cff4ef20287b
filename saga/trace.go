package saga

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/url"
	"reflect"
	"time"

	"github.com/google/uuid"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/pavane-saga/pavane/events"
)

// A booking's id is its trace's id, and also gives its root span's id and whether it is sampled.
// So a deadline, a cancellation or a job joins the trace with nothing stored, and a caller's own trace is a link.

// Tracing says where spans go. Without an endpoint none is made.
type Tracing struct {
	OTLPEndpoint       string  `name:"otlp-endpoint" env:"OTEL_EXPORTER_OTLP_ENDPOINT" placeholder:"URL" help:"An OTLP/HTTP collector, such as http://localhost:4318."`
	OTLPTracesEndpoint string  `name:"otlp-traces-endpoint" env:"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT" placeholder:"URL" help:"The same with its path, if that is not /v1/traces."`
	TraceSample        float64 `env:"PAVANE_TRACE_SAMPLE" default:"1" help:"The share of bookings that are traced, 0 to 1."`
}

func (t Tracing) url() string {
	if t.OTLPTracesEndpoint != "" || t.OTLPEndpoint == "" {
		return t.OTLPTracesEndpoint
	}
	joined, _ := url.JoinPath(t.OTLPEndpoint, "v1/traces") // check refuses what does not parse
	return joined
}

func (t Tracing) check() error {
	for _, endpoint := range []string{t.OTLPEndpoint, t.OTLPTracesEndpoint} {
		if u, err := url.Parse(endpoint); endpoint != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
			return errors.New("OTEL_EXPORTER_OTLP_ENDPOINT and OTEL_EXPORTER_OTLP_TRACES_ENDPOINT must be http or https URLs")
		}
	}
	if !(t.TraceSample >= 0 && t.TraceSample <= 1) {
		return errors.New("PAVANE_TRACE_SAMPLE must be 0 to 1")
	}
	return nil
}

// traceparent names the span in which an event is sent: the end of the event's id.
func traceparent(emitted *events.Header) string {
	text := hex.AppendEncode(append(make([]byte, 0, 55), "00-"...), emitted.BookingID[:])
	text = hex.AppendEncode(append(text, '-'), emitted.EventID[8:])
	return string(append(text, "-01"...))
}

func (rt *Runtime) openTracer(ctx context.Context) error {
	if rt.Config.url() == "" {
		return nil
	}
	exporter, err := otlptracehttp.New(ctx, otlptracehttp.WithEndpointURL(rt.Config.url()))
	if err != nil {
		return fmt.Errorf("export spans: %w", err)
	}
	rt.spans = sdktrace.NewTracerProvider(
		// The queue holds a few whole batches. When it is full, spans are dropped and nothing waits.
		sdktrace.WithBatcher(exporter, sdktrace.WithMaxQueueSize(8*maxBatch), sdktrace.WithBatchTimeout(time.Second)),
		sdktrace.WithResource(resource.NewSchemaless(attribute.String("service.name", "pavane-"+rt.Name))),
		sdktrace.WithSampler(sdktrace.AlwaysSample()), sdktrace.WithIDGenerator(chosenIDs{}))
	rt.tracer = rt.spans.Tracer("github.com/pavane-saga/pavane/saga")
	return nil
}

func (rt *Runtime) closeTracer() {
	if rt.spans != nil {
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
		defer cancel()
		_ = rt.spans.Shutdown(ctx) // the exporter logs what it could not send
	}
}

// rootOf returns a booking's root span, or false if the booking is not traced.
func (rt *Runtime) rootOf(bookingID uuid.UUID) (trace.SpanContext, bool) {
	if rt.tracer == nil || bookingID == uuid.Nil {
		return trace.SpanContext{}, false
	}
	// The SDK's ratio sampler would not do: it reads the very bits that a UUID fixes.
	digest := sha256.Sum256(bookingID[:])
	sampled := float64(binary.BigEndian.Uint32(digest[8:])) < rt.Config.TraceSample*(1<<32)
	return trace.NewSpanContext(trace.SpanContextConfig{
		TraceID: trace.TraceID(bookingID), SpanID: trace.SpanID(digest[:8]), TraceFlags: trace.FlagsSampled, Remote: true,
	}), sampled
}

// traceBatch gives each message a span in its own booking's trace, with one beneath it for each event that it caused.
func (rt *Runtime) traceBatch(messages []Message, outgoing []outboxRow, began, ended time.Time) {
	caused := map[Message][]outboxRow{}
	for _, row := range outgoing {
		caused[row.cause] = append(caused[row.cause], row)
	}
	for _, m := range messages {
		head := m.Head()
		parent, traced := rt.rootOf(head.BookingID)
		if !traced {
			continue
		}
		name := reflect.TypeOf(m).Elem().Name()
		options := []trace.SpanStartOption{trace.WithTimestamp(began), trace.WithAttributes(attribute.Int("messaging.batch.message_count", len(messages)))}
		if _, ok := m.(events.Event); ok {
			name, options = "process "+name, append(options, trace.WithSpanKind(trace.SpanKindConsumer), messageAttributes(head.EventID))
		}
		if sender := senderOf(head); sender.TraceID() == parent.TraceID() {
			parent = sender
		} else if sender.IsValid() {
			options = append(options, trace.WithLinks(trace.Link{SpanContext: sender}))
		}
		ctx, span := rt.tracer.Start(trace.ContextWithSpanContext(context.Background(), parent), name, options...)
		for _, row := range caused[m] {
			_, sending := rt.tracer.Start(withIDs(ctx, parent.WithSpanID(trace.SpanID(row.ID[8:]))), "send "+row.Type,
				trace.WithTimestamp(ended), trace.WithSpanKind(trace.SpanKindProducer), messageAttributes(row.ID))
			if undo, ok := row.event.(events.Undo); ok {
				sending.SetAttributes(attribute.String("pavane.reason", undo.Why().Reason))
			}
			sending.End(trace.WithTimestamp(ended))
		}
		delete(caused, m)
		span.End(trace.WithTimestamp(ended))
	}
}

func messageAttributes(eventID uuid.UUID) trace.SpanStartOption {
	return trace.WithAttributes(attribute.String("messaging.system", "kafka"), attribute.String("messaging.message.id", eventID.String()))
}

func senderOf(head *events.Header) trace.SpanContext {
	if head.Source == nil {
		return trace.SpanContext{}
	}
	carrier := propagation.MapCarrier{events.HeaderTraceparent: head.Source.Traceparent}
	return trace.SpanContextFromContext(propagation.TraceContext{}.Extract(context.Background(), carrier))
}

// RootSpan records the span from a booking's start to its first outcome. Only the service that decides it calls this.
func (rt *Runtime) RootSpan(bookingID uuid.UUID, began, ended time.Time, outcome, reason string) {
	if root, traced := rt.rootOf(bookingID); traced {
		_, span := rt.tracer.Start(withIDs(context.Background(), root), "booking", trace.WithTimestamp(began), trace.WithAttributes(
			attribute.String("pavane.booking.id", bookingID.String()), attribute.String("pavane.outcome", outcome), attribute.String("pavane.reason", reason)))
		span.End(trace.WithTimestamp(ended))
	}
}

// Span is a call to an outside service, in its booking's trace.
type Span struct{ span trace.Span }

// Span starts a span. It costs nothing if the booking is not traced.
func (rt *Runtime) Span(ctx context.Context, bookingID uuid.UUID, name string) (context.Context, Span) {
	root, traced := rt.rootOf(bookingID)
	if !traced {
		return ctx, Span{}
	}
	ctx, span := rt.tracer.Start(trace.ContextWithSpanContext(ctx, root), name, trace.WithSpanKind(trace.SpanKindClient))
	return ctx, Span{span}
}

// End ends the span, as a failure if err is not nil.
func (s Span) End(err error) {
	if s.span == nil {
		return
	}
	if err != nil {
		s.span.SetStatus(codes.Error, err.Error())
	}
	s.span.End()
}

// chosenIDs gives a span the ids that withIDs chose, which other services already know it by, and else a random one.
type chosenIDs struct{}

func withIDs(ctx context.Context, ids trace.SpanContext) context.Context {
	return context.WithValue(ctx, chosenIDs{}, ids)
}

func (c chosenIDs) NewIDs(ctx context.Context) (trace.TraceID, trace.SpanID) {
	ids := ctx.Value(c).(trace.SpanContext) // only RootSpan starts a span with no parent
	return ids.TraceID(), ids.SpanID()
}

func (c chosenIDs) NewSpanID(ctx context.Context, _ trace.TraceID) (id trace.SpanID) {
	if ids, chosen := ctx.Value(c).(trace.SpanContext); chosen {
		return ids.SpanID()
	}
	binary.BigEndian.PutUint64(id[:], rand.Uint64()|1)
	return id
}
