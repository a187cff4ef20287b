package checker

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/saga"
	"github.com/pavane-saga/pavane/services/booking"
)

// memory keeps one copy of each distinct message, history and set of rows. Rules are pure,
// so each runs only once for a message and a set of rows, in however many worlds those meet.
type memory struct {
	nodes     []Node
	bookings  []uuid.UUID
	versions  map[string]*version
	messages  map[string]*message
	histories map[string]*history
}

func newMemory(nodes []Node) *memory {
	return &memory{nodes: nodes, versions: map[string]*version{}, messages: map[string]*message{}, histories: map[string]*history{}}
}

// version is one service's rows at some point.
type version struct {
	Node
	steps      map[*message]step
	happenings []move
}

// step is what a message does to a version.
type step struct {
	to      *version
	emitted []*message
	err     error
}

func (mem *memory) version(n Node) *version {
	key := n.Flow().Service + n.describe()
	if known := mem.versions[key]; known != nil {
		return known
	}
	v := &version{Node: n, steps: map[*message]step{}}
	if cards, ok := n.(cardNode); ok {
		cards.offered = nil
		for _, id := range mem.bookings {
			if _, exists := cards.desks[id]; exists {
				cards.offered = append(cards.offered, cards.options(id)...)
			}
		}
		for _, o := range cards.offered {
			v.happenings = append(v.happenings, move{paymentNode, mem.message(&o.happening, Start), o.Due})
		}
		v.Node = cards
	}
	mem.versions[key] = v
	return v
}

func (mem *memory) step(from *version, m *message) step {
	s, known := from.steps[m]
	if !known {
		s = mem.run(from, m)
		from.steps[m] = s
	}
	return s
}

func (mem *memory) run(from *version, m *message) (s step) {
	defer func() {
		if cause := recover(); cause != nil {
			s = step{to: from, err: fmt.Errorf("a rule panicked: %v", cause)}
		}
	}()
	n := from.copied()
	for _, e := range n.Apply(m.Message, m.at) {
		s.emitted = append(s.emitted, mem.message(OverTheWire(e, uuid.Nil, Start), Start))
	}
	if s.to = from; !reflect.DeepEqual(rowsOf(n), rowsOf(from)) { // much quicker than describing them
		s.to, s.err = mem.version(n), n.CheckLimits()
	}
	if before, ok := from.Node.(node[booking.State]); ok && s.err == nil {
		s.err = checkDecisions(before.state, n.(node[booking.State]).state, m)
	}
	if _, isEvent := m.Message.(events.Event); isEvent && s.to != from && s.err == nil {
		s.err = checkRepeat(n, m)
	}
	return s
}

// checkRepeat: an event that comes twice in a row does nothing the second time.
func checkRepeat(once Node, m *message) error {
	twice := once.copied()
	if emitted := twice.Apply(m.Message, m.at); len(emitted) > 0 || !reflect.DeepEqual(rowsOf(twice), rowsOf(once)) {
		return fmt.Errorf("%s has an effect when it is repeated", m)
	}
	return nil
}

func rowsOf(n Node) (shop Shop) {
	n.placeIn(&shop)
	return shop
}

// message is an event or a command, and the time at which it is taken.
type message struct {
	saga.Message
	at        time.Time
	number    int
	booking   int
	takers    []int
	published bool // by an outsider
}

func (mem *memory) message(content saga.Message, at time.Time) *message {
	key := nameOf(content) + Describe(content) + Describe(at)
	if known := mem.messages[key]; known != nil {
		return known
	}
	id := content.Head().BookingID
	if !slices.Contains(mem.bookings, id) {
		mem.bookings = append(mem.bookings, id)
	}
	m := &message{Message: content, at: at, number: len(mem.messages), booking: slices.Index(mem.bookings, id)}
	for i, n := range mem.nodes {
		if n.Takes(content) {
			m.takers = append(m.takers, i)
		}
	}
	mem.messages[key] = m
	return m
}

func (m *message) moves(due bool) (moves []move) {
	for _, node := range m.takers {
		moves = append(moves, move{node, m, due})
	}
	return moves
}

func (m *message) String() string {
	name := Caption(m.Message)
	if m.at.After(Start) {
		name += " after " + m.at.Sub(Start).String()
	}
	return name
}

// history is the set of events emitted for one booking.
type history struct {
	events     []*message // in the first order in which they came about
	byName     map[string]events.Event
	deliveries []move
	longer     map[*message]*history
	tracked    tracking
}

func (mem *memory) history(emitted []*message) *history {
	var numbers []string
	for _, m := range emitted {
		numbers = append(numbers, fmt.Sprint(m.number))
	}
	slices.Sort(numbers)
	key := strings.Join(numbers, " ")
	if known := mem.histories[key]; known != nil {
		return known
	}
	h := &history{events: emitted, byName: map[string]events.Event{}, longer: map[*message]*history{}}
	var all []events.Event
	for _, m := range emitted {
		e := m.Message.(events.Event)
		all, h.byName[nameOf(e)], h.deliveries = append(all, e), e, append(h.deliveries, m.moves(true)...)
	}
	if len(all) > 0 && all[0].Type().ConcernsBooking() {
		h.tracked = track(all)
	}
	mem.histories[key] = h
	return h
}

// maxEvents stops a rule that has something new to say to every repeat.
const maxEvents = 50

func (mem *memory) extend(h *history, e *message) (*history, error) {
	if longer := h.longer[e]; longer != nil {
		return longer, nil
	}
	if !e.Message.(events.Event).Type().ConcernsBooking() && slices.Contains(h.events, e) {
		return h, nil // an operator has said the same again
	}
	if slices.ContainsFunc(h.events, func(earlier *message) bool { return occasionOf(earlier.Message) == occasionOf(e.Message) }) {
		return h, fmt.Errorf("%s is emitted twice", occasionOf(e.Message))
	}
	if len(h.events) == maxEvents {
		return h, fmt.Errorf("a booking has over %d events", maxEvents)
	}
	if carrier, ok := e.Message.(events.Carrier); ok {
		if err := checkProgress(h, carrier); err != nil {
			return h, err
		}
	}
	h.longer[e] = mem.history(append(slices.Clone(h.events), e))
	return h.longer[e], nil
}

func (h *history) has(name string) bool { return h.byName[name] != nil }

// latest returns the last E that was emitted, or nil.
func latest[E events.Event](h *history) (e E) {
	e, _ = h.byName[e.Type().Name].(E)
	return e
}
