package consumer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/internal/base/backoff"
	"github.com/pavane-saga/pavane/saga/bus"
	"github.com/pavane-saga/pavane/saga/deadletter"
)

// An observer holds up no booking, so once it has caught up it pauses between polls, and fetches less often.
const observerPause = 100 * time.Millisecond

// holder decides in which order fetched records are processed, and may hold some back for a while.
type holder interface {
	holds() bool
	// exchange takes one fetch's records, and returns what may be held no longer. A fetch of none releases all.
	exchange(fetches kgo.Fetches, now time.Time) chunk
}

func (c *Consumer) consume(ctx context.Context) {
	var held holder = newMerger()
	if c.Observer || c.Gather != nil {
		held = newGatherer(c.Gather, c.Topics)
	}
	for wasBehind, behind := false, false; ctx.Err() == nil; wasBehind = behind {
		fetches := c.fetch(ctx, held.holds())
		c.enqueue(ctx, held.exchange(fetches, time.Now()))
		if slices.ContainsFunc(fetches.Errors(), func(f kgo.FetchError) bool { return errors.Is(f.Err, kerr.OffsetOutOfRange) }) {
			c.restartOnceDone(ctx, held)
		}
		// The tail of a long fetch says nothing of its other partitions.
		if behind = !caughtUp(fetches); c.Observer && !behind && !wasBehind {
			_ = backoff.Sleep(ctx, observerPause) // the loop notices if ctx ends
		}
	}
}

// restartOnceDone leaves it to the next consumer to say what is lost. The records in hand may be gone from the topic too, so they come first.
func (c *Consumer) restartOnceDone(ctx context.Context, held holder) {
	if held.holds() {
		c.enqueue(ctx, held.exchange(nil, time.Now()))
	}
	if c.queued.Acquire(ctx, maxQueuedBytes) == nil {
		c.stop(fmt.Errorf("%w: an offset is out of range", ErrRestart))
	}
}

// fetch waits for records, or if briefly is set, for no more than gatherIdle.
func (c *Consumer) fetch(ctx context.Context, briefly bool) kgo.Fetches {
	waiting, cancel := ctx, func() {}
	if briefly {
		waiting, cancel = context.WithTimeout(ctx, gatherIdle)
	}
	defer cancel()
	c.unpacker.bytes.Store(0)
	most := 0 // all that is buffered, since a part would be all from one partition
	if c.Observer {
		most = MaxPollRecords
	}
	fetches := c.client.Load().PollRecords(waiting, most)
	fetches.EachPartition(func(p kgo.FetchTopicPartition) {
		if len(p.Records) > 0 {
			last := p.Records[len(p.Records)-1]
			c.partitions.fetchedUpTo(bus.PartitionOf(last), last.Offset+1)
		}
	})
	for _, failure := range fetches.Errors() {
		if !errors.Is(failure.Err, waiting.Err()) {
			c.fetchFailed(ctx, failure)
		}
	}
	return fetches
}

// enqueue decodes records as the queue has room. What is left when ctx ends is read again.
func (c *Consumer) enqueue(ctx context.Context, due chunk) {
	for len(due.records) > 0 {
		p, remaining, err := c.decode(ctx, due.records)
		if err != nil || c.queued.Acquire(ctx, p.bytes) != nil {
			return
		}
		if due.records = remaining; len(remaining) == 0 {
			p.marks = due.marks
		}
		select {
		case c.Polls <- p:
		case <-ctx.Done():
			return
		}
	}
}

// caughtUp reports whether the fetches reached the end of each of their partitions.
func caughtUp(fetches kgo.Fetches) bool {
	behind := false
	fetches.EachPartition(func(p kgo.FetchTopicPartition) {
		behind = behind || len(p.Records) > 0 && p.Records[len(p.Records)-1].Offset+1 < p.LastStableOffset
	})
	return !behind && fetches.NumRecords() < MaxPollRecords
}

// decode takes records from the front until they would fill the queue, and returns the others. It parks
// those that are unreadable and waits out a registry outage, and fails only if ctx ends.
func (c *Consumer) decode(ctx context.Context, records []*kgo.Record) (p *Poll, remaining []*kgo.Record, err error) {
	p = &Poll{Deliveries: make([]Delivery, 0, min(len(records), maxQueuedBytes/bytesPerRecord))}
	var unreadable []deadletter.DeadLetter
	for remaining = records; len(remaining) > 0 && p.bytes < maxQueuedBytes && (c.Observer || len(p.Deliveries) < MaxPollRecords); remaining = remaining[1:] {
		record := remaining[0]
		p.bytes = min(p.bytes+sizeOf(record), maxQueuedBytes)
		if record.Attrs.IsControl() {
			continue
		}
		err := backoff.Retry(ctx, c.Log, "decode a record", func() error {
			e, err := c.Decode(ctx, record)
			c.cannotDecode.Store(err != nil && !errors.Is(err, events.ErrUnreadable))
			if errors.Is(err, events.ErrUnreadable) {
				unreadable = append(unreadable, deadletter.New(record, nil, err))
				return nil
			}
			if err == nil && (c.Cares == nil || c.Cares(e)) {
				p.Deliveries = append(p.Deliveries, Delivery{e, record})
			}
			return err
		})
		if err != nil {
			return nil, nil, err
		}
	}
	return p, remaining, c.Letters.Park(ctx, unreadable...)
}

// Decode reads a record of one of the topics. Without its topic's subject, a bad record cannot be told from a lack of access.
// So if nobody has registered one of Pavane's own events yet, a service that may provision does it now.
func (s Settings) Decode(ctx context.Context, record *kgo.Record) (events.Event, error) {
	t := s.Topics[record.Topic]
	e, err := s.Codec.Decode(ctx, t, record)
	if errors.Is(err, events.ErrNoSubject) && s.Bus.Provision && slices.Contains(events.All, t) && s.Codec.Register(ctx, t) == nil {
		return s.Codec.Decode(ctx, t, record)
	}
	return e, err
}

func sizeOf(record *kgo.Record) int64 {
	size := bytesPerRecord + len(record.Key) + len(record.Value)
	for _, header := range record.Headers {
		size += len(header.Key) + len(header.Value)
	}
	return int64(size)
}

// fetchFailed logs what is tried again. A batch too large to unpack would stop its
// partition for good, so it is stepped over, and a dead letter says where on the topic it lies.
func (c *Consumer) fetchFailed(ctx context.Context, failure kgo.FetchError) {
	if errors.Is(failure.Err, errUnpackLater) {
		return
	}
	if cut, ok := errors.AsType[*kgo.ErrDataLoss](failure.Err); ok {
		was := storedOffset{TopicPartition: bus.TopicPartition{Topic: cut.Topic, Partition: cut.Partition}, Position: cut.ConsumedTo}
		_ = c.Letters.Park(ctx, lostLetter(was, cutBack(cut.ResetTo, cut.ConsumedTo))) // it fails only if ctx ends
		return
	}
	huge, ok := errors.AsType[*kgo.ErrDecompressTooLarge](failure.Err)
	if !ok {
		c.Log.Warn("cannot fetch; will retry", "topic", failure.Topic, "error", failure.Err)
		if failure.Topic != "" {
			c.mustRejoin.Store(true)
		}
		return
	}
	place := &kgo.Record{Topic: huge.Topic, Partition: huge.Partition, Offset: huge.Offset}
	why := fmt.Errorf("%w: its batch unpacks to over %d MiB: offsets %d to %d are only on the topic",
		events.ErrUnreadable, maxDecompressedBytes>>20, huge.Offset, huge.NextOffset-1)
	if c.Letters.Park(ctx, deadletter.New(place, nil, why)) == nil {
		c.partitions.fetchedUpTo(bus.PartitionOf(place), huge.NextOffset)
		c.client.Load().SetOffsets(map[string]map[int32]kgo.EpochOffset{
			huge.Topic: {huge.Partition: {Epoch: huge.Epoch, Offset: huge.NextOffset}},
		})
	}
}
