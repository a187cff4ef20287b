package fraud

import (
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/saga"
)

func TestTheScorerIsReachedOverTLSUnlessItIsOnLoopback(t *testing.T) {
	for _, c := range []struct{ address, mode, want string }{
		{"scorer.example:443", "auto", "tls"}, {"10.0.0.1:50051", "auto", "tls"}, {"localhost.example:1", "auto", "tls"},
		{"localhost:50051", "auto", "insecure"}, {"[::1]:50051", "auto", "insecure"},
		{"localhost:50051", "on", "tls"}, {"scorer.example:50051", "off", "insecure"},
		{"scorer.example", "auto", "refused"}, {"https://scorer.example", "auto", "refused"},
	} {
		got := "refused"
		if transport, err := (ScorerSettings{Scorer: c.address, ScorerTLS: c.mode}).transport(); err == nil {
			got = transport.Info().SecurityProtocol
		}
		if got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestOnlyTheScorersFirstAnswerCounts(t *testing.T) {
	for _, c := range []struct {
		down   string
		score  *int
		reason string
	}{{"refuse", new(79), ""}, {"pass", new(80), events.FraudBlocked}, {"refuse", nil, events.FraudUnavailable}, {"pass", nil, ""}} {
		settings := Settings{ScorerSettings: ScorerSettings{Scorer: "scorer.example:443", ScorerBlocksAt: 80, ScorerDown: c.down}}
		service, s, now := New(settings), &State{Settings: settings, Checks: map[uuid.UUID]Check{}}, time.Now()
		head := saga.Command{BookingID: uuid.New()}
		request := events.Request{UserID: "ada", SlotID: "gala", Quantity: 1, Currency: "EUR"}
		for range 2 {
			if emitted := service.Apply(s, &events.BookingRequested{Facts: events.Facts{Header: head, Request: request}}, now); emitted != nil || len(s.Jobs) != 1 {
				t.Fatalf("before the answer: emitted %v with %d jobs", emitted, len(s.Jobs))
			}
		}

		verdict := service.Apply(s, &Scored{head, request, c.score}, now)[0].(events.Carrier)
		var reason string
		if failed, ok := verdict.(*events.FraudCheckFailed); ok {
			reason = failed.Reason
		}
		if facts := verdict.Known(); reason != c.reason || !facts.Same(&request) || c.score != nil && facts.Score != *c.score {
			t.Errorf("%+v: got %+v", c, verdict)
		}
		if again := service.Apply(s, &Scored{head, request, new(0)}, now); again != nil {
			t.Errorf("%+v: a second answer emitted %v", c, again)
		}
	}
}
