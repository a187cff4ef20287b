package saga

import (
	"context"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/pavane-saga/pavane/internal/backoff"
)

// JobTimeout is how long one run of a job may take. It is short, because only after it
// can a job whose process died be told from one that is still running.
const JobTimeout = 15 * time.Second

// Job is work for outside any transaction, such as a call to another company's service.
// It is stored as JSON. Its Kind must never change, and also names its queue.
type Job = river.JobArgs

// Work has this process run jobs of type J, that many at a time. A job runs at least once.
// Call it from Setup, in a service that UsesJobs.
func Work[J Job](rt *Runtime, atOnce int, worker river.Worker[J]) {
	var job J
	river.AddWorker(rt.workers, worker)
	rt.queues[job.Kind()] = river.QueueConfig{MaxWorkers: atOnce}
}

// Enqueue stores, in the batch's transaction, the jobs that the rules leave in *jobs.
func (tx *Tx) Enqueue(jobs *[]Job) {
	tx.OnSave(func() {
		if len(*jobs) == 0 || tx.err != nil {
			return
		}
		params := make([]river.InsertManyParams, len(*jobs))
		for i, job := range *jobs {
			params[i] = river.InsertManyParams{Args: job, InsertOpts: &river.InsertOpts{Queue: job.Kind()}}
		}
		_, tx.err = tx.jobs.InsertManyFastTx(tx.ctx, tx.open, params)
	})
}

func (rt *Runtime) openJobs() (err error) {
	if len(rt.queues) == 0 {
		return nil
	}
	rt.jobs, err = river.NewClient(riverpgxv5.New(rt.DB), &river.Config{
		Workers:              rt.workers,
		Queues:               rt.queues,
		Logger:               quietLog(rt.Name),
		PollOnly:             true, // LISTEN does not pass a pooler
		FetchCooldown:        20 * time.Millisecond,
		FetchPollInterval:    200 * time.Millisecond,
		JobTimeout:           JobTimeout,
		RescueStuckJobsAfter: JobTimeout + 2*time.Second,
		SoftStopTimeout:      2 * time.Second,
	})
	return err
}

func (rt *Runtime) runJobs(ctx context.Context) error {
	if backoff.Retry(ctx, rt.Log, "start jobs", func() error { return rt.jobs.Start(ctx) }) == nil {
		<-rt.jobs.Stopped()
	}
	return nil
}
