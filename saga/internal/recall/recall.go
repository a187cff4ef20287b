// Package recall notices that a service's database has gone back in time, and mends it from the service's own topics.
//
// Every batch checks a stamp that a restart, a promotion or a restore changes. After a change, the events that Kafka has
// and the database has not committed are staged in a table, and then adopted, oldest first. The database is stamped
// again when none is left. Each step is a transaction that any replica may run, so one that dies holds nothing up.
package recall

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/internal/base/backoff"
	"github.com/pavane-saga/pavane/saga/internal/consumer"
	"github.com/pavane-saga/pavane/saga/internal/database"
	"github.com/pavane-saga/pavane/saga/internal/outbox"
	"github.com/pavane-saga/pavane/saga/table"
)

// Rules runs a service's rules. An error for which IsRefusal holds is the fault of one of the events.
type Rules interface {
	// Adopt commits the adoption of the events in one transaction, whose first statement claim queues.
	Adopt(ctx context.Context, in Epoch, own []events.Event, claim func(table.Tx)) error
	// Apply commits the ordinary rules for the events in one transaction.
	Apply(ctx context.Context, in Epoch, inputs []events.Event) error
	IsRefusal(error) bool
}

// Recall looks after one service's database.
type Recall struct {
	Service   string
	Input     consumer.Settings // also has the connections
	EpochDB   *pgxpool.Pool     // for looks at the epoch alone
	Emitted   map[string]*events.Type
	Adoptable []*events.Type
	GivesBack []*events.Type // inputs
	Debezium  bool
	Rules     Rules
	Log       *slog.Logger

	status atomic.Pointer[RecallStatus]
	lookup lookup
}

// The values of recall.history.
const (
	emptyHistory      = "EMPTY"
	unrecordedHistory = "UNRECORDED"
	recordedHistory   = "RECORDED"
)

// standing is what the database says of itself.
type standing struct {
	Stamp                          string
	Epoch                          *string
	History, Staged, Gap, Accepted string
}

var errRestoring = errors.New("a restore of the database is under way")

// readStanding takes "" or a locking clause.
func readStanding(ctx context.Context, db table.Querier, lock string) (standing, error) {
	if lock != "" { // apart, so that the epoch is read once the lock is held
		rows, _ := db.Query(ctx, "SELECT FROM recall "+lock)
		if rows.Close(); rows.Err() != nil {
			return standing{}, rows.Err()
		}
	}
	rows, _ := db.Query(ctx, `SELECT stamp, epoch, history, staged, gap, accepted FROM current_epoch, recall WHERE epoch IS NOT NULL
		OR NOT EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'pg_restore')`)
	s, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[standing])
	if errors.Is(err, pgx.ErrNoRows) {
		return s, errRestoring
	}
	return s, err
}

func (r *Recall) standing(ctx context.Context) (s standing, err error) {
	err = database.WithTimeout(ctx, func(ctx context.Context) error {
		s, err = readStanding(ctx, r.Input.DB, "")
		return err
	})
	return s, err
}

// Await returns the current epoch, once the database has caught up with what the service has published.
// It calls reachKafka before it needs the topics. It fails only if that does, or if ctx ends.
func (r *Recall) Await(ctx context.Context, reachKafka func(context.Context) error) (epoch Epoch, failure error) {
	err := backoff.Retry(ctx, r.Log, "check the database against the topics", func() error {
		for {
			s, err := r.standing(ctx)
			if err != nil {
				return err
			}
			if s.Epoch != nil {
				epoch = newEpoch(r.Service, *s.Epoch)
				r.setStatus(RecallStatus{State: Current, epoch: epoch.Name})
				return nil
			}
			if r.Status().State == Current {
				r.Suspend()
			}
			if failure = reachKafka(ctx); failure != nil {
				return nil
			}
			if err = r.catchUp(ctx, s); errors.Is(err, errClaimed) {
				err = backoff.Sleep(ctx, time.Second) // another replica is at it
			}
			if errors.Is(err, kerr.TopicAuthorizationFailed) {
				return fmt.Errorf("the service needs Read on the topics that it writes: %w", err)
			}
			if err != nil && !errors.Is(err, ErrEpochOver) {
				return err
			}
		}
	})
	return epoch, errors.Join(err, failure)
}

func (r *Recall) catchUp(ctx context.Context, s standing) error {
	began := time.Now()
	if s.Staged != s.Stamp {
		if err := r.awaitReplicas(ctx, s); err != nil {
			return err
		}
		if err := r.step(ctx, s.Stamp, func(tx pgx.Tx, s standing) error { return r.stage(ctx, tx, s) }); err != nil {
			return err
		}
	}
	unstamped := newEpoch(r.Service, s.Stamp)
	result, err := r.adopt(ctx, unstamped)
	if err != nil {
		return err
	}
	if s, err = r.standingUnder(ctx, s.Stamp); err != nil {
		return err
	}
	if reason := result.reason(s.Gap); reason != "" && s.Accepted != s.Stamp {
		return r.awaitOperator(ctx, s.Stamp, RecallStatus{State: Stopped, Remaining: result.remaining, Reason: reason})
	}
	if err := r.step(ctx, s.Stamp, func(tx pgx.Tx, s standing) error { return r.finish(ctx, tx, s) }); err != nil {
		return err
	}
	switch {
	case s.Accepted == s.Stamp:
		r.Log.Warn("going on, as the loss is accepted", "adopted", result.adopted, "parked", result.remaining)
	case result.adopted > 0:
		r.Log.Warn("recalled all that the database had forgotten", "adopted", result.adopted, "took", time.Since(began).Round(time.Millisecond))
	case s.History == recordedHistory:
		r.Log.Info("the database is checked, and lacks nothing that the service has published")
	}
	return nil
}

// standingUnder fails with ErrEpochOver if another replica has finished, or the database has changed again.
func (r *Recall) standingUnder(ctx context.Context, stamp string) (standing, error) {
	s, err := r.standing(ctx)
	if err == nil && (s.Epoch != nil || s.Stamp != stamp) {
		err = ErrEpochOver
	}
	return s, err
}

// step runs work in a transaction that keeps other replicas out. The timeout frees the lock of one that has frozen.
func (r *Recall) step(ctx context.Context, stamp string, work func(pgx.Tx, standing) error) error {
	options := pgx.TxOptions{BeginQuery: "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '45s'"}
	return pgx.BeginTxFunc(ctx, r.Input.DB, options, func(tx pgx.Tx) error {
		s, err := readStanding(ctx, tx, "FOR UPDATE")
		if err != nil {
			return err
		}
		if s.Epoch != nil || s.Stamp != stamp {
			return ErrEpochOver
		}
		return work(tx, s)
	})
}

// debeziumLag is left for the connector to publish what it has read from the old database.
const debeziumLag = 5 * time.Second

// awaitReplicas lets forgotten events reach Kafka. A replica that notices the end of its epoch sends what it has in
// memory and then leaves the group. What one that stays has in memory is sent or dropped within the delivery timeout.
func (r *Recall) awaitReplicas(ctx context.Context, s standing) error {
	if s.History == unrecordedHistory {
		return nil // an upgrade, among replicas that notice nothing
	}
	for began := time.Now(); time.Since(began) < outbox.DeliveryTimeout; {
		groups, err := r.Input.Admin.DescribeGroups(ctx, r.Input.Group)
		group := groups[r.Input.Group]
		if err := errors.Join(err, group.Err); err != nil && !errors.Is(err, kerr.GroupIDNotFound) {
			return fmt.Errorf("describe the group: %w", err)
		}
		if len(group.Members) == 0 && (!r.Debezium || s.History == emptyHistory || time.Since(began) >= debeziumLag) {
			return nil
		}
		if err := backoff.Sleep(ctx, 100*time.Millisecond); err != nil {
			return err
		}
		if _, err := r.standingUnder(ctx, s.Stamp); err != nil {
			return err
		}
	}
	return nil
}

// awaitOperator returns nil once the loss is accepted.
func (r *Recall) awaitOperator(ctx context.Context, stamp string, stopped RecallStatus) error {
	r.setStatus(stopped)
	for seconds := 0; ; seconds++ {
		if seconds%60 == 0 {
			r.Log.Error("stopped: the database has gone back in time and cannot be mended", "reason", stopped.Reason,
				"remedy", "restore a later backup, or run: pavane repair "+r.Service+" --accept-loss")
		}
		if err := backoff.Sleep(ctx, time.Second); err != nil {
			return err
		}
		if s, err := r.standingUnder(ctx, stamp); err != nil || s.Accepted == stamp {
			r.Suspend()
			return err
		}
	}
}

// recheckFor is how long the topics are searched for forgotten events that came late, as from a process that was frozen.
const recheckFor = time.Minute

// finish starts a new epoch. The consumer then reads on from the offsets in the database.
func (r *Recall) finish(ctx context.Context, tx pgx.Tx, s standing) error {
	if s.Staged != s.Stamp {
		return ErrEpochOver
	}
	if err := r.parkRemaining(ctx, tx, s); err != nil {
		return err
	}
	epoch, recheck := uuid.NewString(), time.Duration(0)
	if s.History == recordedHistory {
		recheck = recheckFor
	} else if s.History == unrecordedHistory || r.Input.StartAtNewest {
		if err := r.Input.TrustGroup(ctx, tx, epoch); err != nil {
			return err
		}
	}
	batch := &pgx.Batch{}
	batch.Queue("UPDATE recall SET history = $1, staged = '', gap = '', accepted = ''", recordedHistory)
	batch.Queue("DELETE FROM recall_stamp")
	batch.Queue("INSERT INTO recall_stamp (stamp, epoch, recheck_until) VALUES ($1, $2, now() + $3::interval)", s.Stamp, epoch, recheck)
	return tx.SendBatch(ctx, batch).Close()
}
