package recall

import (
	"context"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/pavane-saga/pavane/httpapi"
	"github.com/pavane-saga/pavane/internal/base/backoff"
)

// Refusal is nil unless the service has stopped.
func (r *Recall) Refusal() error {
	if status := r.Status(); status.State == Stopped {
		return fmt.Errorf("%w: %s %s", httpapi.ErrOutage, r.Service, status.Complaint())
	}
	return nil
}

// BeginRead waits out a recall, and returns the epoch for EndRead.
func (r *Recall) BeginRead(ctx context.Context) (epoch string, _ error) {
	for {
		if status := r.Status(); status.State == Current {
			return status.epoch, nil
		}
		if err := r.Refusal(); err != nil {
			return "", err
		}
		if err := backoff.Sleep(ctx, 50*time.Millisecond); err != nil {
			return "", err
		}
	}
}

// lookup is the latest look at the database's epoch. Reads that ended before it began share it.
type lookup struct {
	turn  *semaphore.Weighted
	once  sync.Once
	began time.Time
	epoch string
}

// EndRead fails unless the epoch has lasted until now, so that all that was read in it is no restored past.
func (r *Recall) EndRead(ctx context.Context, epoch string) error {
	ended, last := time.Now(), &r.lookup
	last.once.Do(func() { last.turn = semaphore.NewWeighted(1) })
	if err := last.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer last.turn.Release(1)
	if began := time.Now(); !last.began.After(ended) {
		current, err := r.currentEpoch(ctx)
		if err != nil {
			return fmt.Errorf("%w: %w", httpapi.ErrOutage, err)
		}
		last.began, last.epoch = began, current
	}
	if last.epoch != epoch {
		return fmt.Errorf("%w: %w", httpapi.ErrOutage, ErrEpochOver)
	}
	return nil
}

// currentEpoch is empty if there is none.
func (r *Recall) currentEpoch(ctx context.Context) (epoch string, err error) {
	ctx, cancel := context.WithTimeout(ctx, 2*watchEvery)
	defer cancel()
	err = r.EpochDB.QueryRow(ctx, "SELECT coalesce((SELECT epoch FROM current_epoch), '')").Scan(&epoch)
	return epoch, err
}
