// Package peers runs the contenders that Pavane is measured against: the same saga as nine
// SQL statements, on DBOS and with no engine at all. They have no rules and no network between steps.
package peers

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/pavane-saga/pavane/e2e/harness"
)

//go:embed schema.sql
var schema string

// The contenders.
const (
	DBOS     = "dbos"
	PlainSQL = "bare"
)

// Peers are built contenders and their database.
type Peers struct{ dir, url string }

// New builds the contenders and gives them a database on the infrastructure's PostgreSQL.
func New(ctx context.Context, infra *harness.Infra) (*Peers, error) {
	url, err := infra.Postgres.Database(ctx, "peers")
	if err != nil {
		return nil, err
	}
	for _, name := range []string{DBOS, PlainSQL} {
		if err := harness.Build(ctx, "github.com/pavane-saga/pavane/bench/peers/cmd/"+name, filepath.Join(infra.Dir, name)); err != nil {
			return nil, err
		}
	}
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, schema)
	return &Peers{infra.Dir, url}, err
}

// Result is one verified run.
type Result struct {
	Rate float64 `json:"bookings_per_s"`
	P50  float64 `json:"p50_ms"`
	P99  float64 `json:"p99_ms"`
}

// Run has a contender make that many bookings, inFlight at a time, starting from empty tables.
func (p *Peers) Run(ctx context.Context, name string, bookings, inFlight int, hot bool) (result Result, err error) {
	cmd := exec.CommandContext(ctx, filepath.Join(p.dir, name), "-db", p.url, "-timeout", "10m",
		"-n", strconv.Itoa(bookings), "-concurrency", strconv.Itoa(inFlight), "-hot="+strconv.FormatBool(hot))
	cmd.Stderr = os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return result, fmt.Errorf("%s: %w", name, err)
	}
	return result, json.Unmarshal(output, &result)
}
