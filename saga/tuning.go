package saga

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/pavane-saga/pavane/internal/backoff"
)

// TuneCollector makes garbage collection rarer, unless GOGC is set. A service keeps little
// and allocates fast, so at Go's default it would collect after nearly every batch.
func TuneCollector() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
}

// tuneProcess chooses those of Go's settings that the environment leaves open.
func tuneProcess(ctx context.Context, services int) {
	TuneCollector()
	// A service's batches take turns. On two cores a second thread costs more in wake-ups than it does in work.
	if os.Getenv("GOMAXPROCS") == "" && services == 1 && runtime.GOMAXPROCS(0) == 2 {
		runtime.GOMAXPROCS(1)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		go limitMemory(ctx, services)
	}
}

// limitMemory sets the soft limit, near which the collector runs as often as it must. Each waiting
// HTTP call keeps its goroutines and buffers, so a fixed limit would leave a crowd little but collecting.
func limitMemory(ctx context.Context, services int) {
	const perService, perGoroutine, step = 120 << 20, 64 << 10, 256
	for limit := 0; ctx.Err() == nil; _ = backoff.Sleep(ctx, time.Second) {
		if wanted := services*perService + runtime.NumGoroutine()/step*step*perGoroutine; wanted != limit {
			limit = wanted
			debug.SetMemoryLimit(int64(limit))
		}
	}
}
