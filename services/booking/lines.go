package booking

import (
	"slices"
	"time"

	"github.com/pavane-saga/pavane/events"
)

// Line is an item with the terms on which it was sold.
type Line struct {
	events.Item
	PolicyID  string     `json:"policyId,omitempty"` // empty until the terms are fixed
	Tiers     []Tier     `json:"tiers,omitempty"`
	Gates     []string   `json:"gates,omitempty"`
	SoldStart *time.Time `json:"soldStart,omitempty"` // set once it has moved
}

// lineColumns store a booking's lines. Lines is nil where the other columns say it all, as they do for a plain booking.
type lineColumns struct {
	SlotID      string
	Quantity    int
	Discount    int64
	SupplierID  string
	StartsAt    *time.Time
	SlotVersion int64
	PolicyID    string
	Tiers       []Tier
	Lines       []Line
}

// lines returns the booking's lines, which are the caller's to change.
func (b *Booking) lines() []Line {
	lines := slices.Clone(b.Lines)
	if lines == nil {
		for _, item := range b.plainFacts().Order() {
			lines = append(lines, Line{Item: item, PolicyID: b.PolicyID, Tiers: b.Tiers})
		}
	}
	if b.Revision < b.revision() {
		for i := range lines {
			lines[i].CancelWhole(b.RefundPercent)
		}
	}
	return lines
}

func (b *Booking) plainFacts() *events.Facts {
	return &events.Facts{
		Request:  events.Request{SlotID: b.SlotID, Quantity: b.Quantity, Subtotal: b.Subtotal},
		Progress: events.Progress{TotalDiscount: b.Discount, SupplierID: b.SupplierID, StartsAt: b.StartsAt, SlotVersion: b.SlotVersion},
	}
}

// revision counts a cancellation that was stored as only a percent, as format version 1 did.
func (b *Booking) revision() int {
	if b.Status == Cancelled && b.ConfirmedAt != nil {
		return max(b.Revision, 1)
	}
	return b.Revision
}

func (b *Booking) setLines(lines []Line) {
	facts := b.plainFacts()
	facts.SetOrder(itemsOf(lines))
	b.Discount, b.SupplierID, b.StartsAt, b.SlotVersion = facts.TotalDiscount, facts.SupplierID, facts.StartsAt, facts.SlotVersion
	b.PolicyID, b.Tiers, b.Lines = lines[0].PolicyID, lines[0].Tiers, lines
	if facts.Items == nil && len(lines[0].Gates) == 0 && lines[0].SoldStart == nil {
		b.Lines = nil
	}
}

func (b *Booking) slotIDs() []string { return new(b.request()).SlotIDs() }

// Order returns the booking's items as they stand.
func (b *Booking) Order() []events.Item { return itemsOf(b.lines()) }

func itemsOf(lines []Line) (items []events.Item) {
	items = slices.Grow(items, len(lines))
	for i := range lines {
		items = append(items, lines[i].Item)
	}
	return items
}

func askedOf(lines []Line) []events.RequestedItem {
	asked := make([]events.RequestedItem, len(lines))
	for i := range lines {
		asked[i] = lines[i].RequestedItem
	}
	return asked
}

func (l *Line) takesPlaces() bool { return len(l.SlotIDs) > 0 }

// hasPlaces reports whether any line still has one.
func hasPlaces(lines []Line) bool {
	return slices.ContainsFunc(lines, func(l Line) bool { return l.takesPlaces() && l.Left() > 0 })
}

// earliestStart is the start of the lines that take no place.
func earliestStart(lines []Line) (earliest *time.Time) {
	for _, l := range lines {
		if l.takesPlaces() && (earliest == nil || l.StartsAt.Before(*earliest)) {
			earliest = l.StartsAt
		}
	}
	return earliest
}
