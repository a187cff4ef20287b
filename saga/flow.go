package saga

import (
	"slices"

	"github.com/pavane-saga/pavane/events"
)

// Flow is what a service consumes and emits, as its rules declare it.
type Flow struct {
	Service string
	Steps   []Step
	// Adoptions consume the service's own events, and only in a recall.
	Adoptions []Step
}

// Step is the outside of one rule.
type Step struct {
	Name      string       // of the event or command
	Consumes  *events.Type // nil for a command
	Emits     []*events.Type
	MayWait   bool // see Rule.MayWait
	InWaves   bool // see Rule.InWaves
	GivesBack bool // see Rule.GivesBack
}

// Flow implements Runnable.
func (s Service[S]) Flow() Flow {
	flow := Flow{Service: s.Name}
	for _, rule := range s.Rules {
		flow.Steps = append(flow.Steps, rule.step)
	}
	if s.Erase != nil {
		flow.Steps = append(flow.Steps, erasureStep)
	}
	for _, rule := range s.adoptions() {
		flow.Adoptions = append(flow.Adoptions, rule.step)
	}
	return flow
}

// Consumed lists the events that the service subscribes to.
func (f Flow) Consumed() (types []*events.Type) {
	for _, step := range f.Steps {
		if step.Consumes != nil {
			types = append(types, step.Consumes)
		}
	}
	return types
}

// Emitted lists, once each, the events that the service may publish.
func (f Flow) Emitted() (types []*events.Type) {
	for _, step := range slices.Concat(f.Steps, f.Adoptions) {
		for _, t := range step.Emits {
			if !slices.Contains(types, t) {
				types = append(types, t)
			}
		}
	}
	return types
}
