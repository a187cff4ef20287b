package main

import (
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/pavane-saga/pavane/e2e/harness"
	"github.com/pavane-saga/pavane/services/booking"
)

const (
	percentOff = 10
	// goodwillPercent is of the price of one unit.
	goodwillPercent = 10
	plenty          = 1 << 40
	gate            = "risk"
	listPrefix      = "list-" // starts the ids of the slots that have a waiting list
)

// sale is what the driver sets up and asks for, and what it is told.
type sale struct {
	users   []*user
	slots   []*slot
	offers  []*offer
	coupons []*coupon
	orders  []*order
}

type user struct {
	id      string
	funds   int64
	blocked bool
}

type slot struct {
	id                   string
	capacity, maxPerUser int64
	seated               bool
	moves, calledOff     bool // in the course of the run
}

// firstStart and secondStart are when every slot starts, and when one does that has moved.
var firstStart, secondStart = time.Now().Add(48 * time.Hour).Truncate(time.Second), time.Now().Add(96 * time.Hour).Truncate(time.Second)

// offer costs harness.Price, and has a policy of its own.
type offer struct {
	id            string
	slots         []*slot // none for a fee
	refundPercent int
	gated         bool
}

func (o *offer) supplier() string {
	if len(o.slots) == 0 {
		return o.id
	}
	return o.slots[0].id
}

func (o *offer) calledOff() bool {
	return slices.ContainsFunc(o.slots, func(s *slot) bool { return s.calledOff })
}

func (o *offer) slotIDs() []string {
	ids := []string{}
	for _, s := range o.slots {
		ids = append(ids, s.id)
	}
	return ids
}

type coupon struct {
	code    string
	maxUses int64
}

// channel is how a booking is asked for.
type channel int

const (
	published channel = iota
	publishedTwice
	calledAndAwaited
	calledAsync
)

// hold is whether a booking is paid for later, and how that goes.
type hold int

const (
	paidAtOnce hold = iota
	paidLater
	paidAfterDecline // a card is declined first
	abandoned
	waitlisted // and paid for in its turn
)

// change is what happens to a booking after it was asked for.
type change int

const (
	kept change = iota
	cancelled
	oneUnitCancelled // of its first item
	givenGoodwill
)

type item struct {
	*offer
	quantity int
	seats    []string // if the customer chooses
}

type order struct {
	number      int
	channel     channel
	user        *user
	items       []item
	coupon      *coupon // or nil
	card        string
	hold        hold
	gateRefuses bool
	change      change
	after       time.Duration // from its answer to its change
	// changesSlots are moved, and perhaps called off, as this order sets out.
	changesSlots []*slot

	// Only the order's own goroutine writes these.
	id         uuid.UUID // set once it was accepted
	told       booking.Status
	toldReason string
	toldRefund *int64
	complaints []error
	// What booking took, and then asked for again: answers of its gate, and payments.
	forgottenAnswers, forgottenPayments int
}

// unitPrice is what the customer pays for one unit.
func (o *order) unitPrice() int64 {
	if o.coupon != nil {
		return harness.Price * (100 - percentOff) / 100
	}
	return harness.Price
}

func (o *order) total() (total int64) {
	for _, item := range o.items {
		total += int64(item.quantity) * o.unitPrice()
	}
	return total
}

func (o *order) has(matches func(item) bool) bool { return slices.ContainsFunc(o.items, matches) }

func (o *order) takes(matches func(*slot) bool) bool {
	return o.has(func(i item) bool { return slices.ContainsFunc(i.slots, matches) })
}

func (o *order) gated() bool     { return o.has(func(i item) bool { return i.gated }) }
func (o *order) calledOff() bool { return o.takes(func(s *slot) bool { return s.calledOff }) }
func (o *order) byEvent() bool   { return o.channel == published || o.channel == publishedTwice }

// holdSeconds is too long for a lost event to pass for an innocent expiry, unless the hold is meant to lapse.
func (o *order) holdSeconds() int {
	switch o.hold {
	case paidAtOnce:
		return 0
	case abandoned:
		return 3
	}
	return 24 * 60 * 60
}

func (o *order) couponCodes() []string {
	if o.coupon == nil {
		return nil
	}
	return []string{o.coupon.code}
}

func (o *order) paymentMethod() *string {
	if o.card == "" {
		return nil
	}
	return &o.card
}
