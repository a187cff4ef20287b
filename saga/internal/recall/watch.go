package recall

import (
	"context"
	"errors"
	"maps"
	"time"

	"github.com/pavane-saga/pavane/internal/base/backoff"
	"github.com/pavane-saga/pavane/saga/internal/database"
)

const (
	watchEvery      = 2 * time.Second
	checkpointEvery = 10 * time.Second
)

// Watch returns ErrEpochOver once it is, so that an idle replica notices too, or nil when ctx ends.
func (r *Recall) Watch(ctx context.Context, epoch Epoch) error {
	for backoff.Sleep(ctx, watchEvery) == nil {
		if current, err := r.currentEpoch(ctx); err == nil && current != epoch.Name { // an outage is for the health checks to report
			return ErrEpochOver
		}
	}
	return nil
}

// KeepCheckpoints moves the place from which a recall would read the service's own topics, until ctx ends.
func (r *Recall) KeepCheckpoints(ctx context.Context, epoch Epoch) {
	var stored extents
	for failures := 0; backoff.Sleep(ctx, checkpointEvery) == nil; {
		err := database.WithTimeout(ctx, func(ctx context.Context) error {
			ends, err := r.ownExtents(ctx)
			if err != nil || maps.Equal(ends, stored) {
				return err
			}
			if err = r.checkpointAt(ctx, epoch, ends); err == nil {
				stored = ends
			}
			return err
		})
		if err == nil || ctx.Err() != nil {
			failures = 0
		} else if failures++; failures == 2 { // one line is enough for an outage
			r.Log.Warn("cannot store how far its topics reach; will retry", "error", err)
		}
	}
}

// Checkpoint is the last one of an epoch. With it a service can stay down for longer than its topics keep records.
func (r *Recall) Checkpoint(ctx context.Context, epoch Epoch) error {
	ends, err := r.ownExtents(ctx)
	if err != nil {
		return err
	}
	return r.checkpointAt(ctx, epoch, ends)
}

var errCameLate = errors.New("a forgotten event reached Kafka after the recall")

// checkpointAt stores ends that were listed before the call. An event is committed before it is published,
// so any copy of the database that has these offsets has the events before them.
func (r *Recall) checkpointAt(ctx context.Context, epoch Epoch, ends extents) error {
	if len(ends) == 0 {
		return nil
	}
	err := r.recheck(ctx, epoch, ends)
	if errors.Is(err, errCameLate) {
		r.Log.Error(err.Error() + ", so it runs again")
		_, err = r.Input.DB.Exec(ctx, "DELETE FROM recall_stamp WHERE epoch = $1", epoch.Name)
		return err
	}
	if err != nil {
		return err
	}
	sql, args := offsetsUpsert(ends, epoch.Name)
	_, err = r.Input.DB.Exec(ctx, sql, args...)
	return err
}

// recheck looks for forgotten events up to the ends, if the epoch is young.
func (r *Recall) recheck(ctx context.Context, epoch Epoch, ends extents) error {
	var young bool
	err := r.Input.DB.QueryRow(ctx, "SELECT EXISTS (SELECT FROM recall_stamp WHERE epoch = $1 AND recheck_until > now())", epoch.Name).Scan(&young)
	if err != nil || !young {
		return err
	}
	unchecked, _, err := uncheckedRanges(ctx, r.Input.DB, ends)
	if err != nil {
		return err
	}
	return r.findForgotten(ctx, r.Input.DB, unchecked, false, func([]forgottenEvent) error { return errCameLate })
}
