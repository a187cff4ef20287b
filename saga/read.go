package saga

import (
	"cmp"
	"context"
	"sync/atomic"
)

// Read runs reads of DB once any recall is over, and fails if they may have seen a restored past.
// The routes of a service run inside it already, up to their first Call.
func (rt *Runtime) Read(ctx context.Context, read func() error) error {
	epoch, err := rt.recall.BeginRead(ctx)
	if err != nil {
		return err
	}
	err = read()
	return cmp.Or(rt.recall.EndRead(ctx, epoch), err)
}

// JustResumed is for a service whose calls to the outside a loss may have made it forget. For a minute after its database
// was restarted, restored or replaced, it returns a name that is new each time. Otherwise it returns "".
func (rt *Runtime) JustResumed(ctx context.Context) (epoch string, err error) {
	err = rt.DB.QueryRow(ctx, "SELECT coalesce((SELECT epoch FROM recall_stamp WHERE recheck_until > now()), '')").Scan(&epoch)
	return epoch, err
}

// decidedKey finds the flag by which Call tells a route that a batch has checked the database.
type decidedKey struct{}

// serveRoute is Read, but keeps an answer that a batch has decided, whatever befalls the database afterwards.
func (rt *Runtime) serveRoute(ctx context.Context, serve func(context.Context) error) error {
	epoch, err := rt.recall.BeginRead(ctx)
	if err != nil {
		return err
	}
	var decided atomic.Bool
	if err = serve(context.WithValue(ctx, decidedKey{}, &decided)); decided.Load() {
		return err
	}
	return cmp.Or(rt.recall.EndRead(ctx, epoch), err)
}

func noteDecided(ctx context.Context) {
	if decided, inRoute := ctx.Value(decidedKey{}).(*atomic.Bool); inRoute {
		decided.Store(true)
	}
}
