// Package sagatest tests a service written with package saga: its rules in memory, or all of it over real parts.
package sagatest

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/saga"
)

// MaxEvents is the most that EveryOrder takes. Four events have 2,520 orders, and five 113,400.
const MaxEvents = 4

// EveryOrder gives the rules each event twice, under two ids, in every order. Each order starts from
// a new working set, and ends with a call of check. It stops at the first order that fails, and names it.
func EveryOrder[S any](t testing.TB, service saga.Service[S], empty func() *S, all []events.Event, check func(state *S, emitted []events.Event)) {
	t.Helper()
	if len(all) > MaxEvents {
		t.Fatalf("EveryOrder takes at most %d events", MaxEvents)
	}
	now := time.Now().UTC().Truncate(time.Millisecond)
	eachOrder(nil, slices.Repeat([]int{2}, len(all)), func(order []int) {
		var names []string
		passed := false
		defer func() {
			if !passed {
				t.Log("the order was:", strings.Join(names, ", "))
			}
		}()
		state := empty()
		var emitted []events.Event
		for _, i := range order {
			names = append(names, all[i].Type().Name)
			if service.Cares == nil || service.Cares(all[i]) {
				emitted = append(emitted, service.Apply(state, underNewID(all[i]), now)...)
			}
		}
		check(state, emitted)
		if passed = !t.Failed(); !passed {
			t.FailNow()
		}
	})
}

// eachOrder visits every way to go on from order, in which event i comes left[i] more times.
func eachOrder(order, left []int, visit func([]int)) {
	if !slices.ContainsFunc(left, func(n int) bool { return n > 0 }) {
		visit(order)
	}
	for i := range left {
		if left[i] > 0 {
			left[i]--
			eachOrder(append(order, i), left, visit)
			left[i]++
		}
	}
}

func underNewID(e events.Event) events.Event {
	again := e.Type().New()
	reflect.ValueOf(again).Elem().Set(reflect.ValueOf(e).Elem())
	again.Head().EventID = uuid.New()
	return again
}

// Facts returns those of a new booking of one place, for which the user pays that many euro cents.
func Facts(user string, paid int64) events.Facts {
	return events.Facts{
		Header:   events.Header{BookingID: uuid.New()},
		Request:  events.Request{UserID: user, SlotID: "slot", Quantity: 1, Subtotal: paid, Currency: "EUR"},
		Progress: events.Progress{DiscountedSubtotal: paid, SupplierID: "supplier"},
	}
}
