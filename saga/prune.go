package saga

import (
	"context"

	"github.com/jackc/pgx/v5/pgtype"
)

// pruneProcessed forgets old event ids. It walks the table by address, a few megabytes to a
// transaction, so that the inserts of every batch need not keep up an index on the time.
func (rt *Runtime) pruneProcessed(ctx context.Context) error {
	const pagesAtOnce = 1000
	var pages uint32
	err := inTime(ctx, func(ctx context.Context) error {
		return rt.DB.QueryRow(ctx, "SELECT pg_relation_size('processed_events') / current_setting('block_size')::int").Scan(&pages)
	})
	for page := uint32(0); err == nil && page < pages; page += pagesAtOnce {
		err = rt.exec(ctx, "DELETE FROM processed_events WHERE ctid >= $1 AND ctid < $2 AND processed_at < now() - $3::interval",
			pgtype.TID{BlockNumber: page, Valid: true}, pgtype.TID{BlockNumber: page + pagesAtOnce, Valid: true}, rt.Config.EventRetention)
	}
	return err
}
