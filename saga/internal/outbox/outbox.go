// Package outbox stores a batch's events in its transaction, and sees to it that Kafka gets them.
package outbox

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pavane-saga/pavane/saga/bus"
	"github.com/pavane-saga/pavane/saga/deadletter"
	"github.com/pavane-saga/pavane/saga/internal/database"
)

// DeliveryTimeout is how long a record may stay in a producer's memory.
const DeliveryTimeout = 10 * time.Second

// Settings say whose outbox it is.
type Settings struct {
	Service  string
	Bus      bus.Bus
	Debezium bool // it publishes the rows, and the service only deletes them
	DB       *pgxpool.Pool
	Letters  deadletter.Store
	Log      *slog.Logger
}

// Outbox publishes one service's rows.
type Outbox struct {
	Settings
	// Producer also serves requests about topics and groups.
	Producer *kgo.Client

	source []byte
	sent   sentRows

	loneProducer *kgo.Client // sends for one caller at a time, under loneMu
	loneMu       sync.Mutex

	connectorSince   atomic.Pointer[uuid.UUID] // an id made when Debezium was seen reading, or nil
	connectorMissing bool                      // it has been logged that none is reading
}

// New reaches nothing over the network.
func New(settings Settings) (o *Outbox, err error) {
	options := []kgo.Opt{
		// Past these limits a record is dropped from memory and waits in the outbox for the relay.
		kgo.MaxBufferedRecords(20_000),
		kgo.MaxBufferedBytes(16 << 20),
		kgo.RecordDeliveryTimeout(DeliveryTimeout),
		kgo.AllowIdempotentProduceCancellation(),
	}
	o = &Outbox{Settings: settings, source: []byte(Source(settings.Service)), sent: sentRows{some: make(chan struct{}, 1)}}
	if o.Producer, err = o.Bus.Kafka(options...); err != nil {
		return nil, err
	}
	o.loneProducer, err = o.Bus.Kafka(options...)
	return o, err
}

// Publish sends committed rows straight from memory, without waiting for Kafka.
func (o *Outbox) Publish(rows []Row) {
	if o.Debezium {
		o.leaveToDebezium(rows)
		return
	}
	if o.bundles(rows) {
		o.publishBundle(rows)
		return
	}
	for _, row := range rows {
		id := row.ID
		o.Producer.TryProduce(context.Background(), o.record(row), func(_ *kgo.Record, err error) {
			if err == nil {
				o.sent.add(id)
			}
		})
	}
}

// Flush sends what is in memory, and deletes the rows that are sent.
func (o *Outbox) Flush(ctx context.Context) error {
	return errors.Join(o.Producer.Flush(ctx), o.deleteSent(ctx))
}

// Close frees the producers.
func (o *Outbox) Close() {
	o.Producer.Close()
	o.loneProducer.Close()
}

// sentRows collects the outbox rows that Kafka has acknowledged.
type sentRows struct {
	mu   sync.Mutex
	ids  []uuid.UUID
	some chan struct{} // signalled by the first id, so that an idle service sleeps
}

func (s *sentRows) add(id uuid.UUID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ids = append(s.ids, id); len(s.ids) == 1 {
		select {
		case s.some <- struct{}{}:
		default:
		}
	}
}

func (s *sentRows) take() (ids []uuid.UUID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	ids, s.ids = s.ids, nil
	return ids
}

// DeleteOnceSent waits until Kafka has acknowledged some rows, and deletes them.
func (o *Outbox) DeleteOnceSent(ctx context.Context) error {
	select {
	case <-o.sent.some:
		return database.WithTimeout(context.WithoutCancel(ctx), o.deleteSent) // a shutdown must not lose the ids that it has taken
	case <-ctx.Done():
		return nil
	}
}

// deleteSent clears acknowledged rows. If it fails, the relay sends them again, which is harmless.
func (o *Outbox) deleteSent(ctx context.Context) error {
	ids := o.sent.take()
	if ids == nil {
		return nil
	}
	_, err := o.DB.Exec(ctx, "WITH bundles AS (DELETE FROM outbox_bundles WHERE id = ANY($1)) DELETE FROM outbox WHERE id = ANY($1)", ids)
	return err
}
