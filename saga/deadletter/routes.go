package deadletter

import (
	"context"
	"errors"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/pavane-saga/pavane/httpapi"
)

// DeadLetterGroup counts the dead letters with one cause on one topic.
type DeadLetterGroup struct {
	Cause string `json:"cause"`
	Topic string `json:"topic"`
	Count int64  `json:"count"`
}

type listQuery struct {
	httpapi.PageQuery
	Cause string `query:"cause"`
	Topic string `query:"topic"`
}

// ErrNotRetriable is a retry's error if it made no try.
var ErrNotRetriable = errors.New("it cannot be tried again")

type routes struct {
	Store
	retry func(context.Context, DeadLetter) error
}

// Serve adds the routes of a service's dead letters. retry gives one of them another try.
// Its error is held against the record, unless it is an httpapi.ErrOutage.
func (s Store) Serve(api huma.API, service string, retry func(context.Context, DeadLetter) error) {
	r := routes{s, retry}
	path := "/dead-letters/" + service
	httpapi.Handle(api, httpapi.Support, "GET "+path, "List "+service+"'s dead letters, without their bytes", r.list)
	httpapi.Handle(api, httpapi.Support, "GET "+path+"/groups", "Count "+service+"'s dead letters by cause", r.group)
	httpapi.Handle(api, httpapi.Support, "GET "+path+"/dropped", "List who dropped or retried "+service+"'s dead letters, newest first", r.listDropped)
	httpapi.Handle(api, httpapi.Support, "GET "+path+"/{id}", "Read one of "+service+"'s dead letters", r.get)
	httpapi.Handle(api, httpapi.Operator, "POST "+path+"/{id}/retry", "Try one of "+service+"'s dead letters again", r.tryAgain)
	httpapi.Handle(api, httpapi.Operator, "DELETE "+path+"/{id}", "Drop one of "+service+"'s dead letters", r.drop)
}

func (r routes) list(ctx context.Context, q *listQuery) (httpapi.Page[DeadLetter], error) {
	var where httpapi.Where
	where.AddIfSet("cause = ?", q.Cause)
	where.AddIfSet("topic = ?", q.Topic)
	return httpapi.List(q.PageQuery, &where, "id > ?", "id", func(d DeadLetter) uuid.UUID { return d.ID },
		func(rest string, args ...any) ([]DeadLetter, error) {
			rows, _ := r.DB.Query(ctx, `SELECT id, outgoing, topic, partition, position, booking_id, cause, error, retries, parked_at
				FROM dead_letters `+rest, args...)
			return pgx.CollectRows(rows, pgx.RowToStructByNameLax[DeadLetter])
		})
}

func (r routes) group(ctx context.Context, _ *struct{}) (httpapi.Page[DeadLetterGroup], error) {
	rows, _ := r.DB.Query(ctx, "SELECT cause, topic, count(*) FROM dead_letters GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2 LIMIT 1000")
	groups, err := pgx.CollectRows(rows, pgx.RowToStructByPos[DeadLetterGroup])
	return httpapi.Page[DeadLetterGroup]{Items: groups}, err
}

func (r routes) get(ctx context.Context, in *httpapi.ByUUID) (DeadLetter, error) {
	letter, err := letters.Get(ctx, r.DB, in.ID)
	return letter, httpapi.IfMissing(err, "DEAD_LETTER_NOT_FOUND")
}

func (r routes) tryAgain(ctx context.Context, in *httpapi.ByUUID) (DeadLetter, error) {
	letter, err := r.get(ctx, in)
	if err != nil {
		return letter, err
	}
	why := r.retry(ctx, letter)
	switch {
	case why == nil:
		return r.drop(ctx, in)
	case errors.Is(why, ErrNotRetriable):
		return letter, httpapi.Refuse("RETRY_FAILED", "%v", why)
	case errors.Is(why, httpapi.ErrOutage):
		return letter, why
	}
	letter.explain(why)
	_, err = r.DB.Exec(ctx, "UPDATE dead_letters SET retries = retries + 1, cause = $2, error = $3 WHERE id = $1", in.ID, letter.Cause, letter.Error)
	if err != nil {
		return letter, err
	}
	return letter, httpapi.Refuse("RETRY_FAILED", "%s", letter.Error)
}

func (r routes) drop(ctx context.Context, in *httpapi.ByUUID) (DeadLetter, error) {
	letter, err := r.get(ctx, in)
	if err == nil {
		_, err = r.DB.Exec(ctx, `WITH dropped AS (DELETE FROM dead_letters WHERE id = $1 RETURNING id, topic)
			INSERT INTO dropped_letters (id, topic, actor) SELECT id, topic, $2 FROM dropped ON CONFLICT DO NOTHING`, in.ID, httpapi.Actor(ctx))
	}
	return letter, err
}

// DroppedLetter is the record of a dead letter that an operator has dropped, or retried with success.
type DroppedLetter struct {
	DroppedAt time.Time `json:"droppedAt"`
	ID        uuid.UUID `json:"id"`
	Topic     string    `json:"topic"`
	Actor     string    `json:"actor"`
}

func (r routes) listDropped(ctx context.Context, q *httpapi.PageQuery) (httpapi.Page[DroppedLetter], error) {
	type place struct {
		At time.Time
		ID uuid.UUID
	}
	var where httpapi.Where
	where.Add("actor <> ''")
	return httpapi.List(*q, &where, "(dropped_at, id) < (?, ?)", "dropped_at DESC, id DESC", func(d DroppedLetter) place { return place{d.DroppedAt, d.ID} },
		func(rest string, args ...any) ([]DroppedLetter, error) {
			rows, _ := r.DB.Query(ctx, "SELECT dropped_at, id, topic, actor FROM dropped_letters "+rest, args...)
			return pgx.CollectRows(rows, pgx.RowToStructByPos[DroppedLetter])
		})
}
