package booking

import (
	"context"
	"time"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/httpapi"
	"github.com/pavane-saga/pavane/saga"
)

// Pause, while it is stored, refuses new HTTP bookings.
type Pause struct {
	ID       string    `json:"-"`
	Reason   string    `json:"reason" minLength:"1" maxLength:"200" doc:"Refused callers are told this."`
	PausedAt time.Time `json:"pausedAt" readOnly:"true"`
	Actor    string    `json:"actor,omitempty" readOnly:"true" doc:"Who gave the reason. Customers are not told."`
}

const (
	pauseID         = "bookings" // of the only row
	pauseRetryAfter = 30 * time.Second
)

var pauses = saga.NewTable[string, Pause]("pauses")

// readPause rides on a round trip that the batch makes anyway, so every replica obeys a pause from its next batch.
func readPause(tx *saga.Tx, batch []saga.Message) map[string]Pause {
	for _, m := range batch {
		if _, ok := m.(*Place); ok {
			return pauses.Read(tx, []string{pauseID})
		}
	}
	return nil
}

func (s *State) paused() *events.Cause {
	if pause, found := s.Pauses[pauseID]; found {
		return events.Refuse(httpapi.BookingsPaused, "new bookings are paused: %s", pause.Reason)
	}
	return nil
}

func (r routes) registerPause() {
	httpapi.Handle(r.API, httpapi.Operator, "PUT /bookings/pause", "Pause new bookings", r.pause)
	httpapi.HandleFull(r.API, httpapi.Operator, "DELETE /bookings/pause", "Take new bookings again", r.resume)
	httpapi.Handle(r.API, httpapi.Customer, "GET /bookings/pause", "See whether new bookings are paused", r.getPause)
}

func (r routes) pause(ctx context.Context, in *struct{ Body Pause }) (Pause, error) {
	return pauses.Put(ctx, r.DB, Pause{pauseID, in.Body.Reason, time.Now(), httpapi.Actor(ctx)}, "paused_at")
}

func (r routes) resume(ctx context.Context, _ *struct{}) (*struct{}, error) {
	_, err := r.DB.Exec(ctx, "DELETE FROM pauses")
	return nil, err
}

func (r routes) getPause(ctx context.Context, _ *struct{}) (Pause, error) {
	pause, err := pauses.Get(ctx, r.DB, pauseID)
	pause.Actor = forStaff(ctx, pause.Actor)
	return pause, httpapi.IfMissing(err, "PAUSE_NOT_FOUND")
}
