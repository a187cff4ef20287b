package saga

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
)

// JobTimeout is how long one run of a job may take. It is short, because only after it
// can a job whose process died be told from one that is still running.
const JobTimeout = 15 * time.Second

// abandonedAfter leaves a job that has timed out a moment to say so.
const abandonedAfter = JobTimeout + 5*time.Second

// Overlapper is a Job that does no harm if it runs twice at once, and so need not wait out JobTimeout after a crash.
type Overlapper interface {
	// RunAgainAfter is how long a run may take before its process is taken for dead.
	RunAgainAfter() time.Duration
}

// Job is work for outside any transaction, such as a call to another company's service.
// It is stored as JSON. Its Kind must never change, and also names its queue.
type Job = river.JobArgs

// Work has this process run jobs of type J, that many at a time. A job runs at least once.
// Call it from Setup, in a service that UsesJobs. The worker must not ask for longer than JobTimeout.
func Work[J Job](rt *Runtime, atOnce int, worker river.Worker[J]) {
	var job J
	river.AddWorker(rt.workers, worker)
	rt.queues[job.Kind()] = river.QueueConfig{MaxWorkers: atOnce}
	after := abandonedAfter
	if overlapper, ok := Job(job).(Overlapper); ok {
		after = overlapper.RunAgainAfter()
	}
	rt.Every(after/4, "resume abandoned jobs", func(ctx context.Context) error { return rt.resumeAbandoned(ctx, job.Kind(), after) })
}

// Enqueue stores, in the batch's transaction, the jobs that the rules leave in *jobs.
func (tx *Tx) Enqueue(jobs *[]Job) {
	tx.OnSave(func() {
		if len(*jobs) == 0 || tx.err != nil {
			return
		}
		params := make([]river.InsertManyParams, len(*jobs))
		queues := map[string]bool{}
		for i, job := range *jobs {
			params[i] = river.InsertManyParams{Args: job, InsertOpts: &river.InsertOpts{Queue: job.Kind()}}
			queues[job.Kind()] = true
		}
		for queue := range queues {
			tx.AfterCommit(func() { tx.jobs.announce(queue) })
		}
		_, tx.err = tx.jobs.InsertManyFastTx(tx.ctx, tx.open, params)
	})
}

// jobClient is River, and the way to wake its workers in this process.
type jobClient struct {
	*river.Client[pgx.Tx]
	newJobs newJobs
	stirred chan struct{} // signalled by each new job
}

func (rt *Runtime) openJobs() error {
	if len(rt.queues) == 0 {
		return nil
	}
	driver := jobDriver{riverpgxv5.New(rt.DB), make(newJobs, 64)}
	client, err := river.NewClient(driver, &river.Config{
		Workers:                     rt.workers,
		Queues:                      rt.queues,
		Logger:                      quietLog(rt.Name),
		FetchCooldown:               20 * time.Millisecond,
		FetchPollInterval:           time.Second, // for jobs that fall due, or that another process left
		JobTimeout:                  JobTimeout,
		SoftStopTimeout:             2 * time.Second,
		CompletedJobRetentionPeriod: time.Minute,
	})
	rt.jobs = &jobClient{client, driver.newJobs, make(chan struct{}, 1)}
	return err
}

// resumeAbandoned frees the jobs of a process that died. River's own rescue waits for a new leader,
// and counts the crash as the job's failure: each one would delay it longer, and enough would discard it.
func (rt *Runtime) resumeAbandoned(ctx context.Context, queue string, after time.Duration) error {
	_, err := rt.DB.Exec(ctx, `UPDATE river_job SET state = 'available', attempt = greatest(attempt - 1, 0)
		WHERE id IN (SELECT id FROM river_job WHERE state = 'running' AND queue = $2 AND attempted_at < now() - make_interval(secs => $1) FOR UPDATE SKIP LOCKED)`,
		after.Seconds(), queue)
	return err
}
