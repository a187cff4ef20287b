package saga

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/pressly/goose/v3"
	"golang.org/x/sync/errgroup"

	"github.com/pavane-saga/pavane/internal/base/backoff"
	"github.com/pavane-saga/pavane/saga/bus"
	"github.com/pavane-saga/pavane/saga/internal/database"
	"github.com/pavane-saga/pavane/saga/internal/outbox"
)

// run serves until ctx ends, or until it meets something that only an operator can mend.
func (rt *Runtime) run(ctx context.Context) error {
	defer rt.close()
	defer rt.gauges.Start(ctx)()
	if rt.Config.Migrate {
		if err := rt.prepare(ctx, "migrate", func() error { return Migrate(ctx, rt.member) }); err != nil {
			return err
		}
	}
	err := rt.prepare(ctx, "prepare schemas", func() error { return rt.Config.EnsureSchemas(ctx, rt.Codec, rt.service.Emitted()) })
	if _, missing := errors.AsType[*bus.MissingError](err); missing {
		err = errors.Join(err, rt.prepareTopics(ctx)) // name all that is missing at once
	}
	if err != nil {
		return err
	}

	rt.takesCalls.Store(true)
	rt.Go(rt.runEpochs)
	rt.Go(rt.jobs.Run)
	rt.repeat(200*time.Millisecond, "clear the outbox", rt.outbox.DeleteOnceSent)
	if len(rt.topicOf) > 0 {
		rt.Every(outbox.RelayAge, "relay the outbox", rt.outbox.Relay)
	}
	rt.Every(30*time.Second, "make sure of its topics", rt.ensureTopics) // in case one is deleted
	rt.repeat(min(time.Hour, rt.Config.EventRetention), "prune processed events", rt.pruneProcessed)
	group, ctx := errgroup.WithContext(ctx)
	for _, task := range rt.tasks {
		group.Go(func() error { return task(ctx) })
	}
	return group.Wait()
}

func (rt *Runtime) prepareTopics(ctx context.Context) error {
	if rt.hasTopics.Load() {
		return nil
	}
	err := rt.prepare(ctx, "prepare topics", func() error { return rt.ensureTopics(ctx) })
	rt.hasTopics.Store(err == nil)
	return err
}

func (rt *Runtime) ensureTopics(ctx context.Context) error {
	return rt.Config.EnsureTopics(ctx, rt.outbox.Producer, slices.Concat(rt.service.Consumed(), rt.service.Emitted()))
}

// prepare waits out an outage at start, but returns a refusal.
func (rt *Runtime) prepare(ctx context.Context, what string, step func() error) (refusal error) {
	err := backoff.Retry(ctx, rt.Log, what, func() error {
		err := step()
		if bus.NeedsOperator(err) || errors.Is(err, errSharedDatabase) || errors.Is(err, database.ErrBadURL) || errors.Is(err, goose.ErrNoMigrations) {
			refusal = err
			return nil
		}
		return err
	})
	return errors.Join(err, refusal)
}

func (rt *Runtime) close() {
	rt.tracer.Close()
	rt.outbox.Close()
	rt.batchDB.Close()
	rt.checkDB.Close()
	rt.DB.Close()
}
