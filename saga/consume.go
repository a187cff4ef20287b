package saga

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/internal/backoff"
)

// These bound a service's memory, however long its backlog is.
const (
	maxFetchBytes        = 2 << 20
	maxPartitionBytes    = 256 << 10
	maxDecompressedBytes = 32 << 20
	maxQueuedBytes       = 4 << 20 // decoded and waiting for a batch
	bytesPerRecord       = 512     // beside its key, value and headers
)

// An observer trades a little delay for fewer fetches and much larger batches.
const (
	observerRests       = 100 * time.Millisecond // between polls, once it has caught up
	observerIsBusy      = 100                    // events at once
	observerGathers     = time.Second
	observerQueuedBytes = 16 << 20
	// Small, so that one fetch from a backlog has the same bookings' events from every topic.
	observerPartitionBytes = 32 << 10
)

func (s service) queuedBytes() int64 {
	if s.observer {
		return observerQueuedBytes
	}
	return maxQueuedBytes
}

// poll is one helping of records, decoded while the batch before it commits.
type poll struct {
	records []*kgo.Record
	inputs  []input
	bytes   int64
}

func (rt *Runtime) consumerOptions() []kgo.Opt {
	options := []kgo.Opt{
		kgo.ConsumerGroup(rt.Config.TopicPrefix + rt.Name),
		kgo.ConsumeTopics(slices.Collect(maps.Keys(rt.topics))...),
		// Range splits each topic evenly. The sticky default may give one replica all of the busy ones.
		kgo.Balancers(kgo.RangeBalancer()),
		kgo.AutoCommitMarks(),
		kgo.AutoCommitInterval(2 * time.Second),
		kgo.SessionTimeout(8 * time.Second),
		kgo.RebalanceTimeout(10 * time.Second),
		kgo.HeartbeatInterval(2 * time.Second),
		kgo.FetchMaxBytes(maxFetchBytes),
		kgo.FetchMaxPartitionBytes(maxPartitionBytes),
		kgo.WithDecompressor(rt.unpacker),
		kgo.FetchMaxWait(3 * time.Second),
	}
	if rt.service.observer {
		options = append(options, kgo.FetchMaxPartitionBytes(observerPartitionBytes))
	}
	return options
}

// consume feeds runBatches from Kafka until ctx ends.
func (rt *Runtime) consume(ctx context.Context) error {
	for {
		rt.unpacker.bytes.Store(0)
		fetches := rt.consumer.PollRecords(ctx, maxBatch)
		if ctx.Err() != nil {
			return nil
		}
		for _, failure := range fetches.Errors() {
			rt.fetchFailed(ctx, failure)
		}
		for records := fetches.Records(); len(records) > 0; {
			p, err := rt.decode(ctx, records)
			if err != nil || rt.queued.Acquire(ctx, p.bytes) != nil {
				return nil
			}
			records = records[len(p.records):]
			select {
			case rt.polls <- p:
			case <-ctx.Done():
				return nil
			}
		}
		if rt.service.observer && caughtUp(fetches) {
			_ = backoff.Sleep(ctx, observerRests) // the next poll notices that ctx has ended
		}
	}
}

// caughtUp reports whether the fetches reached the end of each of their partitions.
func caughtUp(fetches kgo.Fetches) bool {
	behind := false
	fetches.EachPartition(func(p kgo.FetchTopicPartition) {
		behind = behind || len(p.Records) > 0 && p.Records[len(p.Records)-1].Offset+1 < p.LastStableOffset
	})
	return !behind && fetches.NumRecords() < maxBatch
}

// decode takes records from the front until they would fill the queue. It parks those that are
// unreadable and waits out a registry outage, and fails only if ctx ends.
func (rt *Runtime) decode(ctx context.Context, records []*kgo.Record) (*poll, error) {
	p := &poll{inputs: make([]input, 0, len(records))}
	var unreadable []DeadLetter
	for i := 0; i < len(records) && p.bytes < maxQueuedBytes; i++ {
		record := records[i]
		p.records, p.bytes = records[:i+1], min(p.bytes+sizeOf(record), maxQueuedBytes)
		err := backoff.Retry(ctx, rt.Log, "decode a record", func() error {
			e, err := rt.Codec.Decode(ctx, rt.topics[record.Topic], record)
			if errors.Is(err, events.ErrUnreadable) {
				unreadable = append(unreadable, newDeadLetter(record, nil, err))
				return nil
			}
			if err == nil && (rt.service.cares == nil || rt.service.cares(e)) {
				p.inputs = append(p.inputs, input{message: e, record: record})
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return p, rt.park(ctx, unreadable...)
}

func sizeOf(record *kgo.Record) int64 {
	size := bytesPerRecord + len(record.Key) + len(record.Value)
	for _, header := range record.Headers {
		size += len(header.Key) + len(header.Value)
	}
	return int64(size)
}

// finish lets the poll's offsets be committed, and makes room for another.
func (rt *Runtime) finish(p *poll) {
	rt.consumer.MarkCommitRecords(p.records...)
	rt.queued.Release(p.bytes)
}

// rejoin has the client ask for all its partitions again. It gives up on one whose committed
// offset was refused, as that of a very new topic or under a late ACL is, until the next rebalance.
func (rt *Runtime) rejoin(context.Context) error {
	if rt.mustRejoin.Swap(false) {
		rt.consumer.ForceRebalance()
	}
	return nil
}

// fetchFailed logs what is tried again. A batch too large to unpack would stop its
// partition for good, so it is stepped over, and a dead letter says where on the topic it lies.
func (rt *Runtime) fetchFailed(ctx context.Context, failure kgo.FetchError) {
	if errors.Is(failure.Err, errUnpackLater) {
		return
	}
	huge, ok := errors.AsType[*kgo.ErrDecompressTooLarge](failure.Err)
	if !ok {
		rt.Log.Warn("cannot fetch; will retry", "topic", failure.Topic, "error", failure.Err)
		if failure.Topic != "" {
			rt.mustRejoin.Store(true)
		}
		return
	}
	place := &kgo.Record{Topic: huge.Topic, Partition: huge.Partition, Offset: huge.Offset}
	why := fmt.Errorf("%w: its batch unpacks to over %d MiB: offsets %d to %d are only on the topic",
		events.ErrUnreadable, maxDecompressedBytes>>20, huge.Offset, huge.NextOffset-1)
	if rt.park(ctx, newDeadLetter(place, nil, why)) == nil {
		rt.consumer.SetOffsets(map[string]map[int32]kgo.EpochOffset{
			huge.Topic: {huge.Partition: {Epoch: huge.Epoch, Offset: huge.NextOffset}},
		})
	}
}
