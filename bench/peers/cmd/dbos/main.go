// Dbos runs the saga as one DBOS workflow, started directly (no queue).
package main

import (
	"context"
	"flag"
	"log"
	"log/slog"
	"os"
	"time"

	"github.com/dbos-inc/dbos-transact-golang/dbos"
	"github.com/jackc/pgx/v5"

	"github.com/pavane-saga/pavane/bench/peers/drive"
	"github.com/pavane-saga/pavane/bench/peers/steps"
)

var mode = flag.String("mode", "tx", "tx: a step and its checkpoint share one commit; step: they commit separately")

func main() {
	pool := drive.Open(2) // the notification listener and background polling
	if *mode != "tx" && *mode != "step" {
		log.Fatal("-mode must be tx or step")
	}
	// Start without history, and with nothing to recover from an interrupted run.
	_, err := pool.Exec(context.Background(), "DROP SCHEMA IF EXISTS dbos CASCADE")
	drive.Must(err)
	engine, err := dbos.NewContext(context.Background(), dbos.Config{
		AppName: "peer", ApplicationVersion: "1", SystemDBPool: pool,
		Logger: slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})),
	})
	drive.Must(err)
	source, err := dbos.NewDataSource(engine, pool) // the same pool, so DBOS takes its one-commit path
	drive.Must(err)

	saga := func(ctx dbos.Context, b steps.Booking) (_ bool, err error) {
		for i, s := range steps.All {
			if *mode == "tx" {
				_, err = dbos.RunAsTransaction(ctx, source, func(ctx context.Context, tx dbos.Tx) (bool, error) {
					q := func(ctx context.Context, sql string, args ...any) pgx.Row { return tx.QueryRow(ctx, sql, args...) }
					return true, steps.Run(ctx, q, i, b)
				}, dbos.WithStepName(s.Name))
			} else {
				_, err = dbos.RunAsStep(ctx, func(ctx context.Context) (bool, error) {
					return true, steps.Run(ctx, pool.QueryRow, i, b)
				}, dbos.WithStepName(s.Name))
			}
			if err != nil {
				return false, err
			}
			drive.Done(i, b)
		}
		return true, nil
	}
	dbos.RegisterWorkflow(engine, saga, dbos.WithWorkflowName("booking"))
	drive.Must(dbos.Launch(engine))

	drive.Run("dbos-"+*mode, pool, func(b steps.Booking) error {
		h, err := dbos.RunWorkflow(engine, saga, b, dbos.WithWorkflowID(b.ID.String()))
		if err == nil {
			_, err = h.GetResult()
		}
		return err
	})
	drive.Must(dbos.Shutdown(engine, 5*time.Second))
}
