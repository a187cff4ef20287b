package saga

import (
	"context"
	"strconv"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river/riverdriver"
)

// jobDriver is River's driver without LISTEN, which does not pass a pooler. A process tells its own workers
// of the jobs that it commits, so they start at once although the table is seldom polled.
type jobDriver struct {
	riverdriver.Driver[pgx.Tx]
	newJobs newJobs
}

func (d jobDriver) GetListener(*riverdriver.GetListenenerParams) riverdriver.Listener {
	return d.newJobs
}

func (jobDriver) SupportsListenNotify() bool { return false }

// newJobs carries the names of queues that have new jobs. It is a riverdriver.Listener with no connection.
type newJobs chan string

func (n newJobs) WaitForNotification(ctx context.Context) (*riverdriver.Notification, error) {
	select {
	case queue := <-n:
		return &riverdriver.Notification{Topic: "river_insert", Payload: `{"queue":` + strconv.Quote(queue) + `}`}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (newJobs) Connect(context.Context) error          { return nil }
func (newJobs) Close(context.Context) error            { return nil }
func (newJobs) Ping(context.Context) error             { return nil }
func (newJobs) Listen(context.Context, string) error   { return nil }
func (newJobs) Unlisten(context.Context, string) error { return nil }
func (newJobs) Schema() string                         { return "" }
func (newJobs) SetAfterConnectExec(string)             {}
