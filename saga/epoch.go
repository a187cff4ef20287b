package saga

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/saga/internal/consumer"
	"github.com/pavane-saga/pavane/saga/internal/outbox"
	"github.com/pavane-saga/pavane/saga/internal/recall"
	"github.com/pavane-saga/pavane/saga/table"
)

// runEpochs consumes and decides for as long as the database is known not to have gone back in time.
// When it may have, that stops until recall has checked it, and the topics are read on from where the database is.
func (rt *Runtime) runEpochs(ctx context.Context) error {
	for ctx.Err() == nil {
		epoch, err := rt.recall.Await(ctx, rt.prepareTopics)
		if err != nil {
			return err
		}
		reader := consumer.New(rt.input, epoch.Name)
		rt.consumer.Store(reader)
		err = rt.runEpoch(ctx, epoch, reader)
		rt.stalled.Store(false)
		rt.endEpoch(epoch, reader, err)
		if err != nil && !errors.Is(err, recall.ErrEpochOver) && !errors.Is(err, consumer.ErrRestart) {
			return err
		}
	}
	return nil
}

func (rt *Runtime) runEpoch(ctx context.Context, epoch recall.Epoch, reader *consumer.Consumer) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return rt.runBatches(ctx, epoch, reader) })
	group.Go(func() error { return rt.recall.Watch(ctx, epoch) })
	group.Go(func() error {
		// Calls need only the database, so they are taken even while Kafka is away.
		if err := rt.prepareTopics(ctx); err != nil {
			return err
		}
		group.Go(func() error { rt.recall.KeepCheckpoints(ctx, epoch); return nil })
		return reader.Run(ctx)
	})
	return group.Wait()
}

// endEpoch sends what is in memory and then hands the partitions on, which tells the other replicas that all is sent.
// Whatever it cannot do in time, recovery does later.
func (rt *Runtime) endEpoch(epoch recall.Epoch, reader *consumer.Consumer, why error) {
	patience, isOver := 5*time.Second, errors.Is(why, recall.ErrEpochOver)
	if isOver {
		rt.recall.Suspend()
		patience = outbox.DeliveryTimeout
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	var err error
	if isOver || errors.Is(why, consumer.ErrRestart) {
		rt.Log.Warn("pausing", "because", why)
	}
	if !errors.Is(why, consumer.ErrRestart) {
		err = rt.outbox.Flush(ctx)
	}
	if err = errors.Join(err, reader.Close(ctx)); why == nil && err == nil && rt.hasTopics.Load() {
		err = rt.recall.Checkpoint(ctx, epoch)
	}
	if err != nil && !isOver {
		rt.Log.Warn("stopped before all was handed on", "error", err)
	}
}

func (rt *Runtime) newRecall() *recall.Recall {
	r := &recall.Recall{
		Service: rt.Name, Input: rt.input, EpochDB: rt.checkDB, Emitted: byTopic(rt.Config.TopicPrefix, rt.service.Emitted()),
		Debezium: rt.outbox.Debezium, Rules: recallRules{rt}, Log: rt.Log,
	}
	for _, step := range rt.service.Adoptions {
		r.Adoptable = append(r.Adoptable, step.Consumes)
	}
	for _, step := range rt.service.Steps {
		if step.GivesBack && step.Consumes != nil {
			r.GivesBack = append(r.GivesBack, step.Consumes)
		}
	}
	return r
}

// recallRules implements recall.Rules.
type recallRules struct{ rt *Runtime }

func (r recallRules) Adopt(ctx context.Context, in recall.Epoch, own []events.Event, claim func(table.Tx)) error {
	return r.rt.commitDespiteConflicts(ctx, in, asMessages(own), func(tx *Tx, batch []Message, _ bool) applyFunc {
		claim(tx)
		return r.rt.service.loadToAdopt(tx, batch)
	})
}

func (r recallRules) Apply(ctx context.Context, in recall.Epoch, inputs []events.Event) error {
	return r.rt.commitDespiteConflicts(ctx, in, asMessages(inputs), r.rt.loadUnprocessed)
}

func (recallRules) IsRefusal(err error) bool { return isMessageFault(err) }

func asMessages(all []events.Event) []Message {
	messages := make([]Message, len(all))
	for i, e := range all {
		messages[i] = e
	}
	return messages
}
