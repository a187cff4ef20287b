package outbox

import (
	"fmt"
	"log/slog"
	"reflect"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/internal/system/embedded/broker"
	"github.com/pavane-saga/pavane/internal/system/embedded/postgres"
	"github.com/pavane-saga/pavane/migrations"
	"github.com/pavane-saga/pavane/saga/bus"
	"github.com/pavane-saga/pavane/saga/internal/database"
	"github.com/pavane-saga/pavane/saga/telemetry"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestABundleLeftByACrashIsSentAndLosesNothing(t *testing.T) {
	ctx := t.Context()
	server, kafka := must(postgres.Start(ctx, t.TempDir())), must(broker.Start(t.TempDir()))
	t.Cleanup(func() { server.Close(); kafka.Close() })
	db, spare, err := database.OpenPools(ctx, must(server.Database(ctx, "outbox")))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close(); spare.Close() })
	must(must(goose.NewProvider(goose.DialectPostgres, stdlib.OpenDBFromPool(db), migrations.For("runtime"))).Up(ctx))
	o := must(New(Settings{Service: "test", Bus: bus.Bus{Brokers: []string{kafka.Addr()}}, DB: db, Log: slog.Default()}))
	t.Cleanup(o.Close)
	must(kadm.NewClient(o.Producer).CreateTopic(ctx, 1, 1, nil, "there"))

	rows := make([]Row, bundleFrom+1)
	for i := range rows {
		rows[i] = Row{ID: must(uuid.NewV7()), BookingID: uuid.New(), Topic: "there", Type: "Tested", Payload: fmt.Append(nil, i)}
		rows[i].Traceparent = telemetry.Traceparent(&events.Header{EventID: rows[i].ID, BookingID: rows[i].BookingID})
	}
	rows[0].CausedBy, rows[bundleFrom].Topic = new(uuid.New()), "missing"
	sql, args, err := o.Insertion(rows)
	if err != nil || !strings.Contains(sql, "outbox_bundles") {
		t.Fatal(sql, err)
	}
	must(db.Exec(ctx, sql, args...))
	must(db.Exec(ctx, "UPDATE outbox_bundles SET created_at = now() - interval '1 minute'"))
	if err := o.Relay(ctx); err == nil || !strings.Contains(err.Error(), "missing") {
		t.Errorf("got %v, want a complaint about the missing topic", err)
	}

	var unsent int
	if err := db.QueryRow(ctx, "SELECT count(*) FROM unsent").Scan(&unsent); err != nil || unsent != 1 {
		t.Errorf("%d are unsent, want 1 (%v)", unsent, err)
	}
	if kept := must(Table.Select(ctx, db, "")); !reflect.DeepEqual(kept, rows[bundleFrom:]) {
		t.Errorf("kept %+v, want only the row for the missing topic", kept)
	}
	reader := must(o.Bus.Kafka(kgo.ConsumeTopics("there")))
	defer reader.Close()
	var got []*kgo.Record
	for len(got) < bundleFrom {
		got = append(got, reader.PollFetches(ctx).Records()...)
	}
	for i, record := range got {
		if want := o.record(rows[i]); !reflect.DeepEqual([]any{record.Key, record.Value, record.Headers}, []any{want.Key, want.Value, want.Headers}) {
			t.Errorf("record %d is %+v, want %+v", i, record, want)
		}
	}
}
