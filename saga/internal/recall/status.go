package recall

import (
	"context"
	"fmt"

	"github.com/danielgtaylor/huma/v2"

	"github.com/pavane-saga/pavane/httpapi"
)

// State is how a service's database stands to its topics.
type State string

// The states. A service decides nothing unless it is Current.
const (
	Current   State = "CURRENT"
	Checking  State = "CHECKING"
	Recalling State = "RECALLING"
	Stopped   State = "STOPPED"
)

// States lists them all.
var States = []State{Current, Checking, Recalling, Stopped}

// RecallStatus is one replica's view of its database. The name is that of its schema in the API.
type RecallStatus struct {
	Service   string `json:"service"`
	State     State  `json:"state" enum:"CURRENT,CHECKING,RECALLING,STOPPED" doc:"The service decides nothing unless it is CURRENT."`
	Remaining int64  `json:"remaining" doc:"Forgotten events that are not adopted yet."`
	Reason    string `json:"reason,omitempty" doc:"Why it is STOPPED."`

	epoch string // while it is Current
}

// Status returns where the service stands.
func (r *Recall) Status() RecallStatus {
	if status := r.status.Load(); status != nil {
		return *status
	}
	return RecallStatus{Service: r.Service, State: Checking}
}

func (r *Recall) setStatus(status RecallStatus) {
	status.Service = r.Service
	r.status.Store(&status)
}

// Suspend says that an epoch is over, ahead of Await.
func (r *Recall) Suspend() { r.setStatus(RecallStatus{State: Checking}) }

// Complaint is for /readyz, which needs no key, and so leaves the reason out. It is empty for a service that is Current.
func (s RecallStatus) Complaint() string {
	switch s.State {
	case Checking:
		return "is checking its database against its topics"
	case Recalling:
		return fmt.Sprintf("is recalling what its database forgot: %d events remain", s.Remaining)
	case Stopped:
		return "has stopped, because its database has gone back in time: see pavane repair " + s.Service
	}
	return ""
}

// Serve adds the routes of recall.
func (r *Recall) Serve(api huma.API) {
	path := "/recall/" + r.Service
	httpapi.Handle(api, httpapi.Support, "GET "+path, "Say whether "+r.Service+"'s database has forgotten anything",
		func(context.Context, *struct{}) (RecallStatus, error) { return r.Status(), nil })
	httpapi.Handle(api, httpapi.Operator, "POST "+path+"/accept-loss", "Let "+r.Service+" go on without what it could not recall", r.acceptLoss)
}

// acceptLoss answers with what was accepted. It covers this one stop, and no later one.
func (r *Recall) acceptLoss(ctx context.Context, _ *struct{}) (RecallStatus, error) {
	status := r.Status()
	if status.State != Stopped {
		return status, httpapi.Refuse("NOT_STOPPED", "%s is %s, so there is no loss to accept", r.Service, status.State)
	}
	_, err := r.Input.DB.Exec(ctx, "UPDATE recall SET accepted = staged")
	if err == nil {
		r.Log.Warn("an operator accepts the loss", "actor", httpapi.Actor(ctx), "reason", status.Reason)
	}
	return status, err
}
