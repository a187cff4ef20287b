package fraud

import (
	"testing"
	"time"

	"github.com/pavane-saga/pavane/events"
)

func TestScore(t *testing.T) {
	start := time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)
	s := &State{
		Settings: Settings{VelocityLimit: 3, VelocityWindow: time.Minute, MaxSubtotal: map[string]int64{"EUR": 5000}},
		Blocked:  map[string]BlockedUser{"eve": {}}, Velocities: map[string]Velocity{},
	}
	for _, c := range []struct {
		name, user, currency string
		second               time.Duration
		subtotal             int64
		score                int // 100 is blocked
	}{
		{"the first request", "ann", "EUR", 0, 1, 25},
		{"the second", "ann", "EUR", 1, 1, 50},
		{"at the limit", "ann", "EUR", 2, 1, 75},
		{"over it", "ann", "EUR", 3, 1, 100},
		{"blocked requests count too", "ann", "EUR", 60, 1, 100},
		{"the window has moved on", "ann", "EUR", 63, 1, 50},
		{"at the ceiling", "bob", "EUR", 63, 5000, 25},
		{"over it", "bob", "EUR", 63, 5001, 100},
		{"a currency without one", "bob", "JPY", 63, 5001, 75},
		{"on the blocklist", "eve", "EUR", 63, 1, 100},
	} {
		score, refusal := s.score(&events.Request{UserID: c.user, Currency: c.currency, Subtotal: c.subtotal}, start.Add(c.second*time.Second))
		if score != c.score || (refusal.Code() == events.FraudBlocked) != (c.score == 100) {
			t.Errorf("%s: got %d and %v, want %d", c.name, score, refusal, c.score)
		}
	}

	for range 100 {
		s.score(&events.Request{UserID: "bot"}, start)
	}
	if kept := len(s.Velocities["bot"].Recent); kept != 4 {
		t.Errorf("a flood leaves %d times in its row, want 4", kept)
	}
	s.Settings.VelocityLimit = 0
	if _, refusal := s.score(&events.Request{UserID: "bot"}, start); refusal != nil {
		t.Errorf("with no limit, got %v", refusal)
	}
}
