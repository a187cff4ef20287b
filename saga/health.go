package saga

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/pavane-saga/pavane/saga/telemetry"
)

const checkTimeout = 2 * time.Second

// check is one thing that a service needs.
type check struct {
	dependency string
	// forCalls is for what the HTTP API needs too. It works without Kafka and the registry: events wait in the outbox.
	forCalls bool
	// complain returns "" if all is well. It names no address, since /readyz needs no key.
	complain func(*Runtime, context.Context) string
}

var checks = []check{
	{"setup", true, unless("is starting", func(rt *Runtime, _ context.Context) bool { return rt.takesCalls.Load() })},
	{"database", true, unless("cannot write to its database", (*Runtime).canWrite)},
	{"recall", false, func(rt *Runtime, _ context.Context) string { return rt.recall.Status().Complaint() }},
	{"kafka", false, unless("cannot reach Kafka", func(rt *Runtime, ctx context.Context) bool { return rt.outbox.Producer.Ping(ctx) == nil })},
	{"group", false, unless("has not joined its consumer group", func(rt *Runtime, _ context.Context) bool {
		reader := rt.consumer.Load()
		return reader != nil && reader.Joined()
	})},
	{"progress", false, unless("makes no progress on its topics", func(rt *Runtime, _ context.Context) bool {
		reader := rt.consumer.Load()
		return reader == nil || !reader.Stuck()
	})},
	{"registry", false, unless("cannot reach the schema registry", func(rt *Runtime, ctx context.Context) bool {
		_, err := rt.registry.SupportedTypes(ctx)
		return err == nil
	})},
}

func unless(complaint string, passes func(*Runtime, context.Context) bool) func(*Runtime, context.Context) string {
	return func(rt *Runtime, ctx context.Context) string {
		if passes(rt, ctx) {
			return ""
		}
		return complaint
	}
}

func (rt *Runtime) canWrite(ctx context.Context) (writable bool) {
	err := rt.checkDB.QueryRow(ctx, "SELECT current_setting('transaction_read_only') = 'off'").Scan(&writable)
	return err == nil && writable && !rt.stalled.Load()
}

// runChecks runs them all at once, so that one which hangs does not use up the time of the others.
func (rt *Runtime) runChecks(ctx context.Context, wanted []check) (complaints []string) {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	complaints = make([]string, len(wanted))
	var running sync.WaitGroup
	for i, c := range wanted {
		running.Go(func() { complaints[i] = c.complain(rt, ctx) })
	}
	running.Wait()
	return complaints
}

func (rt *Runtime) readDependencies(ctx context.Context) (telemetry.Readings, error) {
	up := telemetry.Readings{}
	for i, complaint := range rt.runChecks(ctx, checks) {
		if up[checks[i].dependency] = 0; complaint == "" {
			up[checks[i].dependency] = 1
		}
	}
	return up, nil
}

func (h *Host) routeHealth() {
	answer := func(wanted []check) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if err := h.passes(r.Context(), wanted); err != nil {
				http.Error(w, err.Error(), http.StatusServiceUnavailable)
				return
			}
			fmt.Fprintln(w, "ok")
		}
	}
	h.Mux.Handle("GET /healthz", answer(nil))
	h.Mux.Handle("GET /readyz", answer(checks))
	h.Mux.Handle("GET /readyz/calls", answer(slices.DeleteFunc(slices.Clone(checks), func(c check) bool { return !c.forCalls })))
}

// Ready says what keeps a service from working.
func (h *Host) Ready(ctx context.Context) error { return h.passes(ctx, checks) }

func (h *Host) passes(ctx context.Context, wanted []check) error {
	failures := make([]error, len(h.runtimes))
	var running sync.WaitGroup
	for i, rt := range h.runtimes {
		running.Go(func() {
			for _, complaint := range rt.runChecks(ctx, wanted) {
				if complaint != "" {
					failures[i] = errors.Join(failures[i], fmt.Errorf("%s %s", rt.Name, complaint))
				}
			}
		})
	}
	running.Wait()
	return errors.Join(failures...)
}
