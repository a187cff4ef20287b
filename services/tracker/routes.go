package tracker

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/pavane-saga/pavane/httpapi"
	"github.com/pavane-saga/pavane/internal/base/imports"
	"github.com/pavane-saga/pavane/saga"
)

type routes struct {
	*saga.Runtime
	settings Settings
}

func (r routes) register() {
	httpapi.Handle(r.API, httpapi.Support, "GET /sagas/{id}", "Read a saga and its timeline", r.get)
	httpapi.Handle(r.API, httpapi.Support, "GET /sagas", "List sagas, newest first", r.list)
	httpapi.Handle(r.API, httpapi.Operator, "DELETE /sagas/{id}", "Dismiss a stuck saga until its next event", r.dismiss)
	httpapi.Handle(r.API, httpapi.Support, "GET /sagas/activity", "Count recent events, and the sagas that wait", r.activity)
	httpapi.Handle(r.API, httpapi.Support, "GET /sagas/lag", "Count the records that each service has yet to read", r.lag)
	httpapi.Handle(r.API, httpapi.Support, "GET /sagas/sale", "Chart the latest sagas of a slot", r.sale)
	imports.Serve(r.API)
}

// SagaView is a saga as the API shows it.
type SagaView struct {
	BookingID   uuid.UUID       `json:"bookingId"`
	State       SagaState       `json:"state" enum:"STARTED,WAITING,COMPENSATING,MANUAL_REVIEW,COMPLETED,FAILED,CANCELLED"`
	WaitingOn   string          `json:"waitingOn,omitempty" doc:"Who must act next: a service, operator, customer, publisher, places, or gate: and its name."`
	DueAt       *time.Time      `json:"dueAt,omitempty" doc:"When a saga that is WAITING must have gone on. A waiting list has no such time."`
	Stuck       bool            `json:"stuck"`
	Reason      string          `json:"reason,omitempty"`
	UserID      string          `json:"userId"`
	SlotID      string          `json:"slotId" doc:"Empty if it has several."`
	SlotIDs     []string        `json:"slotIds" nullable:"false"`
	StartedAt   time.Time       `json:"startedAt"`
	LastEventAt time.Time       `json:"lastEventAt"`
	Events      []TimelineEvent `json:"events,omitempty" doc:"In causal order. Lists leave them out."`
}

func (r routes) view(s *Saga) SagaView {
	stuck := s.State.underway() && s.HeardAt.Before(r.stuckBefore())
	slots := append([]string{}, s.extras().SlotIDs...)
	if s.SlotID != "" {
		slots = []string{s.SlotID}
	}
	view := SagaView{
		BookingID: s.BookingID, State: s.State, WaitingOn: s.WaitingOn, Stuck: stuck, Reason: s.Reason,
		UserID: s.UserID, SlotID: s.SlotID, SlotIDs: slots, StartedAt: s.StartedAt, LastEventAt: s.LastEventAt,
	}
	if s.State == Waiting {
		view.DueAt = s.DueAt
	}
	return view
}

func (r routes) stuckBefore() time.Time { return time.Now().Add(-r.settings.StuckAfter) }

func (r routes) find(ctx context.Context, id uuid.UUID) (Saga, error) {
	row, err := sagas.Get(ctx, r.DB, id)
	if row.Pruned {
		return row, httpapi.Refuse("SAGA_NOT_FOUND", "the saga was pruned or dismissed")
	}
	return row, httpapi.IfMissing(err, "SAGA_NOT_FOUND")
}

func (r routes) get(ctx context.Context, in *httpapi.ByUUID) (SagaView, error) {
	row, err := r.find(ctx, in.ID)
	if err != nil {
		return SagaView{}, err
	}
	view := r.view(&row)
	view.Events, err = r.timeline(ctx, &row)
	return view, err
}

func (r routes) dismiss(ctx context.Context, in *httpapi.ByUUID) (SagaView, error) {
	row, err := r.find(ctx, in.ID)
	if err != nil {
		return SagaView{}, err
	}
	count, err := forget(ctx, r.DB, []uuid.UUID{in.ID}, underway+" AND heard_at < $2", r.stuckBefore())
	if err == nil && count == 0 {
		err = httpapi.Refuse("NOT_STUCK", "only a stuck saga can be dismissed")
	}
	return r.view(&row), err
}
