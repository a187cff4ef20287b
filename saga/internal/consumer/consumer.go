// Package consumer reads a service's topics in its consumer group, and decodes their records.
package consumer

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/semaphore"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/internal/base/backoff"
	"github.com/pavane-saga/pavane/saga/bus"
	"github.com/pavane-saga/pavane/saga/deadletter"
)

// MaxPollRecords is the most records in one Poll.
const MaxPollRecords = 2000

// These bound a service's memory, however long its backlog is.
const (
	maxFetchBytes        = 4 << 20
	maxPartitionBytes    = 1 << 20 // a producer's largest batch, or one fetch could not have such batches from several partitions
	maxDecompressedBytes = 32 << 20
	maxQueuedBytes       = 4 << 20 // decoded and waiting for a batch
	bytesPerRecord       = 512     // beside its key, value and headers
)

// observerPartitionBytes is small, so that a few fetches from a backlog have the same bookings' events from every topic.
// It must still fit a rush's record batches: Kafka serves a larger one only for the first partition of a fetch.
const observerPartitionBytes = 512 << 10

// Settings say what to read, and how. The last four are as in saga.Service.
type Settings struct {
	Bus     bus.Bus
	Admin   *kadm.Client
	DB      *pgxpool.Pool
	Codec   *events.Codec
	Letters deadletter.Store
	Log     *slog.Logger
	Group   string
	Topics  map[string]*events.Type

	Cares         func(events.Event) bool
	Gather        func([]*events.Type) bool
	Observer      bool
	StartAtNewest bool
}

// TopicNames lists the topics.
func (s Settings) TopicNames() []string { return slices.Collect(maps.Keys(s.Topics)) }

// Consumer is one replica's place in its group.
type Consumer struct {
	Settings
	// Polls has the records, in each partition's order.
	Polls chan *Poll

	client     atomic.Pointer[kgo.Client] // nil until Run has made it
	queued     *semaphore.Weighted
	unpacker   *unpacker
	mustRejoin atomic.Bool

	epoch        string
	partitions   partitions
	topicIDs     sync.Map // as they were when the client was made
	stop         context.CancelCauseFunc
	stuck        atomic.Bool
	cannotDecode atomic.Bool
}

// ErrRestart ends a run that a new Consumer must take over from.
var ErrRestart = errors.New("the consumer must start again")

// Poll is records that were decoded while the batch before them was committing.
type Poll struct {
	Deliveries []Delivery
	marks      []*kgo.Record // see chunk
	bytes      int64
}

// Delivery is an event, and the record that held it.
type Delivery struct {
	Event  events.Event
	Record *kgo.Record
}

// New returns a consumer for one epoch of the database. It reaches nothing over the network.
func New(settings Settings, epoch string) *Consumer {
	return &Consumer{
		Settings: settings, Polls: make(chan *Poll, 256), queued: semaphore.NewWeighted(maxQueuedBytes),
		epoch: epoch, partitions: partitions{all: map[bus.TopicPartition]*progress{}},
	}
}

// Run feeds Polls until ctx ends, or until it fails with ErrRestart.
func (c *Consumer) Run(ctx context.Context) (err error) {
	ctx, c.stop = context.WithCancelCause(ctx)
	defer c.stop(nil)
	if backoff.Retry(ctx, c.Log, "list its topics", func() error { _, err := c.extents(ctx); return err }) != nil {
		return nil
	}
	if c.unpacker, err = newUnpacker(); err != nil {
		return err
	}
	client, err := c.Bus.Kafka(c.options()...)
	if err != nil {
		return err
	}
	c.client.Store(client)
	var running sync.WaitGroup
	running.Go(func() { c.watch(ctx) })
	running.Go(func() { c.keepSaving(ctx) })
	c.consume(ctx)
	running.Wait()
	if cause := context.Cause(ctx); errors.Is(cause, ErrRestart) {
		return cause
	}
	return nil
}

func (c *Consumer) options() []kgo.Opt {
	options := []kgo.Opt{
		kgo.ConsumerGroup(c.Group),
		kgo.ConsumeTopics(c.TopicNames()...),
		// Range splits each topic evenly. The sticky default may give one replica all of the busy ones.
		kgo.Balancers(kgo.RangeBalancer()),
		kgo.OnPartitionsAssigned(c.unassignAll),
		kgo.AdjustFetchOffsetsFn(c.resumeAll),
		kgo.ConsumeResetOffset(kgo.NoResetOffset()), // or records that are gone would be skipped without a word
		kgo.KeepControlRecords(),                    // so that an offset passes a transaction's marker, which would later look like a lost record
		kgo.AutoCommitMarks(),
		kgo.AutoCommitInterval(2 * time.Second),
		kgo.SessionTimeout(6 * time.Second), // the least that Kafka allows by default
		kgo.RebalanceTimeout(10 * time.Second),
		kgo.HeartbeatInterval(time.Second), // the others hear of a rebalance only by a heartbeat
		kgo.FetchMaxBytes(maxFetchBytes),
		kgo.FetchMaxPartitionBytes(maxPartitionBytes),
		kgo.WithDecompressor(c.unpacker),
		kgo.FetchMaxWait(time.Second), // a partition that is taken over joins only the next fetch
	}
	if c.Observer {
		options = append(options, kgo.FetchMaxBytes(maxFetchBytes/2), kgo.FetchMaxPartitionBytes(observerPartitionBytes))
	}
	return options
}

// Done lets the poll's offsets be committed, and makes room for another.
func (c *Consumer) Done(p *Poll) {
	c.client.Load().MarkCommitRecords(p.marks...)
	for _, mark := range p.marks {
		c.partitions.update(bus.PartitionOf(mark), func(p *progress) { p.Position, p.unsaved = mark.Offset+1, true })
	}
	c.queued.Release(p.bytes)
}

// Joined reports whether the consumer is a member of its group.
func (c *Consumer) Joined() bool {
	client := c.client.Load()
	if client == nil {
		return false
	}
	_, generation := client.GroupMetadata()
	return generation >= 0
}

// Stuck reports whether there are records that the consumer is getting no nearer to.
func (c *Consumer) Stuck() bool { return c.stuck.Load() || c.cannotDecode.Load() }

// Close commits what is done and hands the partitions on.
func (c *Consumer) Close(ctx context.Context) error {
	client := c.client.Load()
	if client == nil {
		return nil
	}
	err := errors.Join(client.CommitMarkedOffsets(ctx), client.LeaveGroupContext(ctx), c.save(ctx))
	go client.Close() // it would wait for a broker that is away
	return err
}
