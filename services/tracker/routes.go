package tracker

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/pavane-saga/pavane/internal/httpapi"
	"github.com/pavane-saga/pavane/saga"
)

type routes struct {
	*saga.Runtime
	settings Settings
}

func (r routes) register() {
	httpapi.Handle(r.API, httpapi.Operator, "GET /sagas/{id}", "Read a saga and its timeline", r.get)
	httpapi.Handle(r.API, httpapi.Operator, "GET /sagas", "List sagas, newest first", r.list)
}

// SagaView is a saga as the API shows it.
type SagaView struct {
	BookingID   uuid.UUID       `json:"bookingId"`
	State       SagaState       `json:"state" enum:"STARTED,COMPENSATING,MANUAL_REVIEW,COMPLETED,FAILED,CANCELLED"`
	WaitingOn   string          `json:"waitingOn,omitempty" doc:"Who must act next: a service, or operator, customer or publisher."`
	Stuck       bool            `json:"stuck"`
	Reason      string          `json:"reason,omitempty"`
	UserID      string          `json:"userId"`
	SlotID      string          `json:"slotId"`
	StartedAt   time.Time       `json:"startedAt"`
	LastEventAt time.Time       `json:"lastEventAt"`
	Events      []TimelineEvent `json:"events,omitempty" doc:"In causal order. Lists leave them out."`
}

const stuckSince = "state IN ('STARTED', 'COMPENSATING') AND heard_at < ?"

func (r routes) view(s *Saga) SagaView {
	stuck := (s.State == Started || s.State == Compensating) && time.Since(s.HeardAt) > r.settings.StuckAfter
	return SagaView{s.BookingID, s.State, s.WaitingOn, stuck, s.Reason, s.UserID, s.SlotID, s.StartedAt, s.LastEventAt, nil}
}

func (r routes) get(ctx context.Context, in *httpapi.ByUUID) (SagaView, error) {
	row, err := sagas.Get(ctx, r.DB, in.ID)
	if err != nil {
		return SagaView{}, httpapi.IfMissing(err, "SAGA_NOT_FOUND")
	}
	view := r.view(&row)
	view.Events, err = r.timeline(ctx, in.ID)
	return view, err
}

func (r routes) list(ctx context.Context, q *struct {
	httpapi.PageQuery
	State  SagaState `query:"state" enum:"STARTED,COMPENSATING,MANUAL_REVIEW,COMPLETED,FAILED,CANCELLED"`
	Stuck  bool      `query:"stuck"`
	UserID string    `query:"userId" maxLength:"200"`
	SlotID string    `query:"slotId" maxLength:"200"`
	Reason string    `query:"reason" maxLength:"200"`
}) (httpapi.Page[SagaView], error) {
	var where httpapi.Where
	where.AddIfSet("state = ?", q.State)
	where.AddIfSet("user_id = ?", q.UserID)
	where.AddIfSet("slot_id = ?", q.SlotID)
	where.AddIfSet("reason = ?", q.Reason)
	if q.Stuck {
		where.Add(stuckSince, time.Now().Add(-r.settings.StuckAfter))
	}
	page, err := httpapi.List(q.PageQuery, &where, "seq < ?", "seq DESC", func(s Saga) int64 { return s.Seq }, sagas.Reader(ctx, r.DB))
	return httpapi.MapPage(page, r.view), err
}
