package saga

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

func TestTheProbePassesOnlyAReadyService(t *testing.T) {
	var ready atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/readyz" || !ready.Load() {
			http.Error(w, "promo is starting", http.StatusServiceUnavailable)
		}
	}))
	defer server.Close()
	port := strings.TrimPrefix(server.URL, "http://127.0.0.1")
	if err := checkReady(t.Context(), port); !strings.Contains(fmt.Sprint(err), "promo is starting") {
		t.Errorf("error = %v, want the service's reason", err)
	}
	ready.Store(true)
	for _, host := range []string{"", "0.0.0.0", "[::]", "127.0.0.1"} {
		if err := checkReady(t.Context(), host+port); err != nil {
			t.Errorf("listening at %q: %v", host, err)
		}
	}
}
