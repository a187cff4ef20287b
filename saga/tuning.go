package saga

import (
	"net"
	"net/http"
	"os"
	"runtime"
	"runtime/debug"
	"sync/atomic"
)

// TuneCollector makes garbage collection rarer, unless GOGC is set. A service keeps little
// and allocates fast, so at Go's default it would collect after nearly every batch.
func TuneCollector() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
}

// tuneProcess chooses those of Go's settings that the environment leaves open.
func (h *Host) tuneProcess() {
	TuneCollector()
	// A service's batches take turns. On two cores a second thread costs more in wake-ups than it does in work.
	if os.Getenv("GOMAXPROCS") == "" && len(h.runtimes) == 1 && runtime.GOMAXPROCS(0) == 2 {
		runtime.GOMAXPROCS(1)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		h.onConnection = limitMemory(int64(len(h.runtimes)))
	}
}

// limitMemory sets the soft limit, near which the collector runs as often as it must, and returns a hook that adjusts it.
// Each waiting HTTP call keeps its goroutines and buffers, so a fixed limit would leave a crowd little but collecting.
func limitMemory(services int64) func(net.Conn, http.ConnState) {
	const perService, perGoroutine, step = 120 << 20, 64 << 10, 256
	debug.SetMemoryLimit(services * perService)
	var allowed atomic.Int64
	return func(net.Conn, http.ConnState) {
		now, before := int64(runtime.NumGoroutine()), allowed.Load()
		if max(now-before, before-now) >= step && allowed.CompareAndSwap(before, now) {
			debug.SetMemoryLimit(services*perService + now*perGoroutine)
		}
	}
}
