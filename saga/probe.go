package saga

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"
)

// checkReady asks the process that listens at address for /readyz.
func checkReady(ctx context.Context, address string) error {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return err
	}
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+net.JoinHostPort(host, port)+"/readyz", nil)
	if err != nil {
		return err
	}
	direct := http.Client{Transport: &http.Transport{}, Timeout: 5 * time.Second} // never through HTTP_PROXY
	response, err := direct.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		why, _ := io.ReadAll(io.LimitReader(response.Body, 1<<10)) // the status alone will do
		return fmt.Errorf("%s: %s", response.Status, why)
	}
	return nil
}
