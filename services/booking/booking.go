package booking

import (
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/pavane-saga/pavane/events"
)

// Booking is one booking's row. Rules replace its slices and pointers, and never edit what is inside them.
type Booking struct {
	ID     uuid.UUID
	Seq    int64 `db:",auto"` // the order of lists
	Status Status
	events.Cause
	Temporary bool // it was sold out only because others held the places
	stageColumns

	// The request. Its fields are listed so that one added to the event needs no column.
	UserID         string
	Subtotal       int64
	Currency       string
	CouponCodes    []string
	QuoteID        *uuid.UUID
	PaymentMethod  *string
	Metadata       map[string]string
	IdempotencyKey *string

	Score int
	lineColumns

	Hold           *Hold
	Gates          []GateAnswer
	Wishes         []Wish
	ActionRequired bool // the open payment is at 3-D Secure

	CreatedAt, ExpiresAt time.Time
	ConfirmedAt, EndedAt *time.Time // it ends by failing or by being cancelled

	Revision, Moves int
	Changes         []Change
	RefundPercent   int   // once it is cancelled
	Refund          int64 // all that has been granted
	Freeing         bool  // what the last cancellation gives up is not free yet

	Card     *Card
	InReview bool
	Reviews  []Review
}

// Status is where a booking stands.
type Status string

// The statuses of a Booking.
const (
	// Noted is a row with only what came before its request. The API does not show it.
	Noted     Status = "NOTED"
	Pending   Status = "PENDING"
	Confirmed Status = "CONFIRMED"
	Failed    Status = "FAILED"
	Cancelled Status = "CANCELLED"
	// Held is shown for a pending booking that awaits its payment. It is never stored.
	Held Status = "HELD"
	// ManualReview is shown for a booking that is InReview. It is never stored.
	ManualReview Status = "MANUAL_REVIEW"
)

// Stage is how far a pending booking has come.
//
//	Requested or Priced → [InLine] → [Paused] ⇄ Paying
//
// Each of them can lead to Rejected.
type Stage string

// The stages of a Booking.
const (
	Requested Stage = "REQUESTED" // it was published, and its price is not checked yet
	Priced    Stage = "PRICED"    // booking set the price itself, when it took the call
	InLine    Stage = "IN_LINE"   // it awaits places, on terms that are fixed
	Paused    Stage = "PAUSED"    // it has its places, and awaits its payment or gates
	Paying    Stage = "PAYING"    // BookingCreated has opened a payment
	Rejected  Stage = "REJECTED"  // it fails once its places and coupons are back
)

// stageColumns store a Stage. Replicas of every released version read the first three.
type stageColumns struct {
	Priced, Checked, Created bool
	Awaiting                 []string
}

// Stage returns the stage that the booking is at, or was at when it ended.
func (c stageColumns) Stage() Stage {
	switch waits := len(c.Awaiting) > 0; {
	case c.Created:
		return Paying
	case c.Checked && waits:
		return Paused
	case c.Checked:
		return Rejected
	case waits:
		return InLine
	case c.Priced:
		return Priced
	}
	return Requested
}

func (c *stageColumns) enter(stage Stage, awaiting ...string) {
	c.Priced = c.Priced || stage != Rejected
	c.Checked, c.Created, c.Awaiting = stage == Paused || stage == Paying || stage == Rejected, stage == Paying, awaiting
}

func (b *Booking) exists() bool { return b.Status != "" && b.Status != Noted }

// at reports whether the booking is pending, at that stage.
func (b *Booking) at(stage Stage) bool { return b.Status == Pending && b.Stage() == stage }

func (b *Booking) awaits(what string) bool { return slices.Contains(b.Awaiting, what) }

// reserved reports whether booking has accepted the places that inventory gave it.
func (b *Booking) reserved() bool { return b.StartsAt != nil }

// Total is what the customer pays.
func (b *Booking) Total() int64 { return b.Subtotal - b.Discount }

func (b *Booking) request() events.Request {
	return events.Request{
		UserID: b.UserID, SlotID: b.SlotID, Quantity: b.Quantity, Subtotal: b.Subtotal, Currency: b.Currency,
		CouponCodes: b.CouponCodes, QuoteID: b.QuoteID, PaymentMethod: b.PaymentMethod, Metadata: b.Metadata,
		HoldSeconds: b.hold().Seconds, Waitlist: b.hold().Waitlist, Items: itemsOf(b.Lines),
	}
}

// facts are for an event that answers no step of the chain.
func (b *Booking) facts() events.Facts {
	facts := events.Facts{Header: events.Header{BookingID: b.ID}, Request: b.request()}
	if b.reserved() {
		facts.Score, facts.BatchID, facts.ReservationID = b.Score, new(b.ID), new(b.ID)
		facts.PaymentNumber, facts.Revision = b.hold().PaymentNumber, b.revision()
		facts.SetOrder(b.Order())
	}
	if b.ConfirmedAt != nil {
		facts.HoldID = new(b.ID)
	}
	return facts
}

// appended leaves the slice that it is given as it is.
func appended[T any](list []T, item T) []T { return append(slices.Clip(list), item) }
