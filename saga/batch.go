package saga

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/httpapi"
	"github.com/pavane-saga/pavane/internal/base/backoff"
	"github.com/pavane-saga/pavane/saga/deadletter"
	"github.com/pavane-saga/pavane/saga/internal/consumer"
	"github.com/pavane-saga/pavane/saga/internal/recall"
)

const maxBatch = consumer.MaxPollRecords

// input is a message on its way to a batch. It has either a record or a caller.
type input struct {
	message Message
	record  *kgo.Record
	caller  *caller
}

// caller waits for one command.
type caller struct {
	ctx      context.Context
	done     chan error
	answered bool
}

// Call runs commands through their rules, in whichever batch comes next, and returns once they are committed.
// What they emit names the caller in ctx as its actor. After an error a command may or may not have taken effect, and its fields must not be read.
func (rt *Runtime) Call(ctx context.Context, commands ...Message) error {
	if len(commands) == 0 {
		return nil
	}
	if err := rt.recall.Refusal(); err != nil {
		return err
	}
	done := make(chan error, len(commands))
	for _, command := range commands {
		if _, isEvent := command.(events.Event); !isEvent {
			command.Head().Actor = httpapi.Actor(ctx)
		}
		select {
		case rt.calls <- input{message: command, caller: &caller{ctx: ctx, done: done}}:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	var failed error
	for range commands {
		select {
		case err := <-done:
			failed = errors.Join(failed, err)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	noteDecided(ctx)
	return failed
}

// runBatches commits one batch after another, and only then lets their offsets be committed.
// When it stops, the records that it has not committed are read again, and the calls wait for the next epoch.
func (rt *Runtime) runBatches(ctx context.Context, epoch recall.Epoch, reader *consumer.Consumer) (err error) {
	batch, polls := rt.interrupted, []*consumer.Poll(nil)
	for ctx.Err() == nil {
		began := time.Now()
		if err = rt.process(ctx, epoch, batch); err != nil {
			break
		}
		for _, p := range polls {
			reader.Done(p)
		}
		batch, polls = rt.nextBatch(ctx, reader.Polls, lastBatch{len(batch), began, time.Now()})
	}
	rt.interrupted = slices.DeleteFunc(batch, func(in input) bool { return in.caller == nil || in.caller.answered })
	if errors.Is(err, recall.ErrEpochOver) {
		return recall.ErrEpochOver
	}
	return nil
}

// process commits every input or sets it aside. It fails only if ctx or the epoch ends first.
func (rt *Runtime) process(ctx context.Context, epoch recall.Epoch, batch []input) error {
	var refusal error
	var wanted []input
	err := backoff.Retry(ctx, rt.Log, "commit a batch", func() error {
		wanted = wanted[:0]
		messages := make([]Message, 0, len(batch))
		for _, in := range batch {
			if in.caller == nil || in.caller.ctx.Err() == nil {
				wanted, messages = append(wanted, in), append(messages, in.message)
			}
		}
		err := rt.commitDespiteConflicts(ctx, epoch, messages, rt.loadUnprocessed)
		if isMessageFault(err) || errors.Is(err, recall.ErrEpochOver) {
			refusal, err = err, nil
		}
		rt.stalled.Store(err != nil)
		return err
	})
	if err != nil || errors.Is(refusal, recall.ErrEpochOver) {
		return cmp.Or(err, refusal)
	}
	if half := len(wanted) / 2; refusal != nil && half > 0 {
		if err := rt.process(ctx, epoch, wanted[:half]); err != nil {
			return err
		}
		return rt.process(ctx, epoch, wanted[half:])
	}
	for _, in := range wanted {
		if in.caller != nil {
			in.caller.answered = true
			in.caller.done <- refusal
		} else if refusal != nil {
			return rt.letters.Park(ctx, deadletter.New(in.record, in.message.Head(), refusal))
		}
	}
	return nil
}
