package saga

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"
)

func (h *Host) routeHealth() {
	h.Mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	h.Mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		if err := h.Ready(r.Context()); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
}

// Ready says what keeps a service from working. It names no address, since /readyz needs no key.
func (h *Host) Ready(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	for _, rt := range h.runtimes {
		switch {
		case !rt.started.Load():
			err = errors.Join(err, fmt.Errorf("%s is starting", rt.Name))
		case rt.DB.Ping(ctx) != nil:
			err = errors.Join(err, fmt.Errorf("%s cannot reach its database", rt.Name))
		case rt.producer.Ping(ctx) != nil:
			err = errors.Join(err, fmt.Errorf("%s cannot reach Kafka", rt.Name))
		default:
			if _, generation := rt.consumer.GroupMetadata(); generation < 0 {
				err = errors.Join(err, fmt.Errorf("%s has not joined its consumer group", rt.Name))
			}
		}
	}
	return err
}
