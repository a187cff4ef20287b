// Package saga runs a service of a choreographed saga: it consumes the service's events, applies its
// rules in one PostgreSQL transaction per batch, and publishes what they emit through an outbox.
//
// A rule's changes, its emitted events and the fact that its input was processed commit together
// or not at all. Events arrive in any order, and may arrive again under a new id.
package saga

import (
	"context"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/pavane-saga/pavane/events"
)

// Service declares a service. S is its working set: the rows that one batch touches.
type Service[S any] struct {
	// Name names the consumer group and the database setting.
	Name string
	// Migrations holds goose SQL files for the service's own tables.
	Migrations fs.FS
	// AfterMigrations, if set, runs each time the database is migrated, for changes to stored rows that SQL cannot
	// make. It must be quick when there is nothing to change.
	AfterMigrations func(context.Context, *pgxpool.Pool) error
	// Load locks what the batch touches. What the rules then change in it is saved for them.
	// They take the messages in the order in which Load leaves them.
	Load  func(tx *Tx, batch []Message) *S
	Rules []Rule[S]
	// Adoptions are rules for the service's own events, one for each type that it emits. After its database has gone
	// back in time, the runtime gives them the events that were published and forgotten, oldest first, through Load,
	// with the time at which each occurred. An adoption checks no limit: it makes the rows say what the event says,
	// unless they are that far already. A service that has forgotten an event with no adoption stops and says so.
	Adoptions []Rule[S]
	// Cares, if set, reports whether an event can matter to the service. The others are dropped
	// before the batch, so they cost no transaction and leave no trace. It must not block.
	Cares func(events.Event) bool
	// Erase, if set, has the service take part in erasures.
	Erase Eraser[S]
	// Setup, if set, adds routes, timers and job workers. It runs before the database is reached.
	Setup func(*Runtime) error
	// StartAtNewest has a service that has never run ignore the events that are on its topics already.
	StartAtNewest bool
	// UsesJobs gives the database the tables that Work and Tx.Enqueue need.
	UsesJobs bool
	// Observer is for a service that no booking waits for and whose own keys drop repeats.
	// It gets larger batches, a little later, and keeps no processed_events.
	Observer bool
	// Gather, if set, holds a booking's events back in a rush, so that one batch gets them all: until it says
	// that those of these types are the whole saga, or for 3 seconds. It suits an Observer of many topics.
	Gather func(held []*events.Type) (whole bool)
}

// Message is a rule's input: an event from a topic, or a command given to Runtime.Call.
type Message = interface{ Head() *events.Header }

// Command is embedded in a struct to make it a Message. A rule answers a command by setting its fields.
type Command = events.Header

// Rule is one row of a service's table: a message, a decision and what that may emit.
type Rule[S any] struct {
	step  Step
	input reflect.Type
	apply func(*S, Message, time.Time) []events.Event
}

// On declares that decide handles messages of type M, and may emit the listed kinds of event.
// decide must do no I/O and read no clock: it runs again if its transaction does not commit.
func On[S any, M Message](decide func(s *S, message M, now time.Time) []events.Event, emits ...events.Event) Rule[S] {
	input := reflect.TypeFor[M]()
	step := Step{Name: input.Elem().Name()}
	if e, ok := reflect.Zero(input).Interface().(events.Event); ok {
		step.Consumes = e.Type()
	}
	for _, e := range emits {
		step.Emits = append(step.Emits, e.Type())
	}
	return Rule[S]{step, input, func(s *S, m Message, now time.Time) []events.Event { return decide(s, m.(M), now) }}
}

// MayWait lets the rule's event linger for up to 40 ms after a batch, so that it shares the next with others.
// It suits a step that no customer waits for. Commands never wait.
func (r Rule[S]) MayWait() Rule[S] {
	r.step.MayWait = true
	return r
}

// InWaves is MayWait for a saga's first step, and holds only after a batch of two or more. If every request set off at once,
// a rush would fill the machines with tiny batches. A wave goes through each step as one.
func (r Rule[S]) InWaves() Rule[S] {
	r.step.InWaves = true
	return r
}

// GivesBack marks a rule that only frees what a booking has taken. If a recall cannot adopt an event within the limits
// of the tables, it runs these rules first, on the events that wait for them, and tries again.
func (r Rule[S]) GivesBack() Rule[S] {
	r.step.GivesBack = true
	return r
}

// Ignore is the rule for an event that changes nothing: most often the adoption of one that no row records.
func Ignore[S any, E events.Event]() Rule[S] {
	return On(func(*S, E, time.Time) []events.Event { return nil })
}

// OnEach declares that observe handles every listed type of event, and emits nothing.
func OnEach[S any](types []*events.Type, observe func(s *S, e events.Event, now time.Time)) (rules []Rule[S]) {
	apply := func(s *S, m Message, now time.Time) []events.Event {
		observe(s, m.(events.Event), now)
		return nil
	}
	for _, t := range types {
		rules = append(rules, Rule[S]{Step{Name: t.Name, Consumes: t}, reflect.TypeOf(t.New()), apply})
	}
	return rules
}

// Emit is how a rule returns events.
func Emit(emitted ...events.Event) []events.Event { return emitted }

// Apply runs the rule for m on a working set. It panics if there is no such rule,
// or if the rule emits what it did not declare.
func (s Service[S]) Apply(state *S, m Message, now time.Time) []events.Event {
	return s.run(s.Rules, state, m, now)
}

// Adopt is Apply for the adoption of one of the service's own events.
func (s Service[S]) Adopt(state *S, e events.Event) []events.Event {
	return s.run(s.adoptions(), state, e, e.Head().OccurredAt)
}

func (s Service[S]) run(rules []Rule[S], state *S, m Message, now time.Time) []events.Event {
	input := reflect.TypeOf(m)
	for i := range rules {
		rule := &rules[i]
		if rule.input != input {
			continue
		}
		emitted := rule.apply(state, m, now)
		for _, e := range emitted {
			if !slices.Contains(rule.step.Emits, e.Type()) {
				panic(fmt.Sprintf("the rule for %s emitted an undeclared %s", rule.step.Name, e.Type().Name))
			}
		}
		return emitted
	}
	panic(fmt.Sprintf("%s has no rule for %s", s.Name, input))
}

// BookingIDs returns the booking of each message that concerns one, and the bookings that are to be erased.
func BookingIDs(batch []Message) []uuid.UUID {
	ids := make([]uuid.UUID, 0, len(batch))
	for _, m := range batch {
		if id := m.Head().BookingID; id != uuid.Nil {
			ids = append(ids, id)
		} else if e, ok := m.(*events.UserErased); ok {
			ids = append(ids, e.BookingIDs...)
		}
	}
	return ids
}

// Runnable is a Service of any working set.
type Runnable interface {
	Flow() Flow
	erase() service
}

// service is a Service without its type parameter.
type service struct {
	Flow
	statePackage                      string // where its working set is defined
	migrations                        fs.FS
	afterMigrations                   func(context.Context, *pgxpool.Pool) error
	load, loadToAdopt                 loadFunc
	cares                             func(events.Event) bool
	setup                             func(*Runtime) error
	usesJobs, observer, startAtNewest bool
	gather                            func([]*events.Type) bool
}

// loadFunc loads a batch's working set, and returns what runs a rule on it.
type loadFunc func(*Tx, []Message) applyFunc

type applyFunc func(Message, time.Time) []events.Event

func (s Service[S]) erase() service {
	return service{
		Flow: s.Flow(), statePackage: reflect.TypeFor[S]().PkgPath(), migrations: s.Migrations, afterMigrations: s.AfterMigrations, cares: s.caresOrErases(), setup: s.Setup,
		usesJobs: s.UsesJobs, observer: s.Observer, startAtNewest: s.StartAtNewest, gather: s.Gather,
		load: func(tx *Tx, batch []Message) applyFunc {
			state, erasures := s.loadAndErase(tx, batch)
			return func(m Message, now time.Time) []events.Event {
				if e, ok := m.(*events.UserErased); ok && s.Erase != nil {
					return erasures.answer(s.Name, e)
				}
				return s.Apply(state, m, now)
			}
		},
		loadToAdopt: func(tx *Tx, batch []Message) applyFunc {
			state, _ := s.loadAndErase(tx, batch)
			return func(m Message, _ time.Time) []events.Event { return s.Adopt(state, m.(events.Event)) }
		},
	}
}
