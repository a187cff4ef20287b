package fraud

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/saga"
	"github.com/pavane-saga/pavane/saga/bus"
)

// longestBacklog bounds the times that one user's row can hold.
const longestBacklog = 24 * time.Hour

// countRequest returns the most requests that the user has made within a window that includes this one.
//
// A request counts at the time that it states, or else a backlog would look like a flood. Its publisher may lie,
// so that time is believed only as far back as the backlog goes. Requests from different partitions come in any order.
func (s *State) countRequest(user string, stated, now time.Time) (most int) {
	limit, window := s.Settings.VelocityLimit, int64(s.Settings.VelocityWindow/time.Second)
	if limit == 0 {
		return 0
	}
	earliest := now.Unix()
	if !s.BacklogSince.IsZero() {
		earliest = min(earliest, max(s.BacklogSince.Unix(), now.Add(-longestBacklog).Unix()))
	}
	at := min(max(stated.Unix(), earliest), now.Unix())

	recent := slices.DeleteFunc(slices.Clone(s.Velocities[user].Recent), func(t int64) bool { return t <= earliest-window })
	place, _ := slices.BinarySearch(recent, at+1)
	recent = slices.Insert(recent, place, at)
	start, _ := slices.BinarySearch(recent, at-window+1)
	crowded := start
	for first, end := start, place; first <= place; first++ {
		for end < len(recent) && recent[end] < recent[first]+window {
			end++
		}
		if end-first > most {
			most, crowded = end-first, first
		}
	}
	// A flood is kept at one over the limit. Its oldest time goes only if no request can claim it any more.
	if most > limit+1 {
		if recent[crowded] > earliest {
			crowded = place
		}
		recent = slices.Delete(recent, crowded, crowded+1)
	}
	s.Velocities[user] = Velocity{user, recent}
	return most
}

// backlog follows how far back the requests go that fraud has yet to check.
type backlog struct {
	since atomic.Pointer[time.Time] // nil until it has been read

	// The topic's ends at one moment. Once the group has passed them, whatever is left came later.
	ends   kadm.ListedOffsets
	endsAt time.Time
}

// load costs a statement only in a process's first batches.
func (b *backlog) load(tx *saga.Tx, since *time.Time) {
	if known := b.since.Load(); known != nil {
		*since = *known
		return
	}
	tx.Queue("SELECT since FROM backlog").QueryRow(func(row pgx.Row) error { return row.Scan(since) })
}

func (b *backlog) follow(rt *saga.Runtime, window time.Duration) {
	topic := new(events.BookingRequested).Type().Topic(rt.Config.TopicPrefix)
	rt.Every(min(5*time.Second, window/4), "measure the backlog", func(ctx context.Context) error {
		admin, now := rt.Admin(), time.Now()
		committed, err := admin.FetchOffsets(ctx, rt.Config.TopicPrefix+rt.Name)
		if errors.Is(err, kerr.GroupIDNotFound) {
			return nil // it has yet to join
		}
		starts, startsErr := admin.ListStartOffsets(ctx, topic)
		ends, endsErr := admin.ListEndOffsets(ctx, topic)
		if err := errors.Join(err, startsErr, endsErr, starts.Error(), ends.Error()); err != nil {
			return err
		}
		var reached time.Time
		if bus.Unread(topic, starts, b.ends, committed) == 0 || bus.Unread(topic, starts, ends, committed) == 0 {
			reached, b.ends, b.endsAt = b.endsAt, ends, now
		}
		var since time.Time
		if err := rt.DB.QueryRow(ctx, "UPDATE backlog SET since = greatest(since, $1) RETURNING since", reached).Scan(&since); err != nil {
			return err
		}
		b.since.Store(&since)
		return nil
	})
}

// pruneVelocities deletes the rows whose times can count for no request that is still to be checked.
// It walks the primary key, so that no request has to keep up an index on the time.
func pruneVelocities(rt *saga.Runtime, window time.Duration) {
	const atOnce = 1000
	var after string // a run that is cut short goes on from here
	rt.Every(min(window/4, time.Hour), "prune velocities", func(ctx context.Context) error {
		for {
			var last string
			err := rt.DB.QueryRow(ctx, `WITH page AS (
					SELECT coalesce(max(user_id), '') AS last FROM (SELECT user_id FROM velocities WHERE user_id > $1 ORDER BY user_id LIMIT $2) ids
				), pruned AS (
					DELETE FROM velocities WHERE user_id = ANY(ARRAY(
						SELECT user_id FROM velocities WHERE user_id > $1 AND user_id <= (SELECT last FROM page)
						AND to_timestamp((recent->>-1)::bigint) < (SELECT greatest(since, now() - $3::interval) - $4::interval FROM backlog)
						FOR UPDATE SKIP LOCKED))
				) SELECT last FROM page`, after, atOnce, longestBacklog, window).Scan(&last)
			if err != nil {
				return err
			}
			if after = last; last == "" {
				return nil
			}
		}
	})
}
