package notification

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/bojanz/currency"
	"github.com/google/uuid"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/internal/base/money"
	"github.com/pavane-saga/pavane/internal/base/zones"
)

// Letter is what a template is given. It has nobody's free words, and amounts are in minor units.
// It is stored until it is sent, so its fields keep their names.
type Letter struct {
	Event     string
	Number    int // the round, revision, move or attempt
	BookingID uuid.UUID
	Items     []LetterItem
	// Reason is BookingFailed's, or the kind of a change.
	Reason   string
	Waitlist bool
	// ExpiresAt is when a hold ends, and PreviousStartsAt when a booking that has moved was to start.
	ExpiresAt, PreviousStartsAt *time.Time

	Currency                                   string
	Discount, Total, Tax, Charged, Fee, Refund int64
	// Owed is what a refund that failed leaves unpaid, or 0 if that is not known.
	Owed int64

	language string
}

// LetterItem is one item of a Letter. Its times are the venue's.
type LetterItem struct {
	Name                string // the offer's
	SlotID, SlotName    string // of its first slot, if it has one
	Quantity, Cancelled int
	Seats               []string
	StartsAt            *time.Time
	Moved               bool
	Total, Tax          int64
	TaxPercent          float64
}

// Left is how many of its units are not cancelled.
func (i LetterItem) Left() int { return i.Quantity - i.Cancelled }

// Title names the slot and the offer, as far as they differ.
func (i LetterItem) Title() string {
	names := slices.Compact([]string{cmp.Or(i.SlotName, i.SlotID), i.Name})
	return strings.Join(slices.DeleteFunc(names, func(name string) bool { return name == "" }), ", ")
}

// Money writes an amount as "1250.00 EUR".
func (l *Letter) Money(amount int64) string { return money.Format(amount, l.Currency) }

// LocalMoney writes an amount as the letter's language does, such as "1.250,00 €".
func (l *Letter) LocalMoney(amount int64) string {
	known, err := currency.NewAmountFromInt64(amount, l.Currency)
	if err != nil {
		return l.Money(amount)
	}
	return currency.NewFormatter(currency.NewLocale(l.language)).Format(known)
}

func (l *Letter) hasPlaces() bool {
	return slices.ContainsFunc(l.Items, func(item LetterItem) bool { return item.Left() > 0 })
}

// longHold is from how long a hold is worth a letter. During a shorter one, the customer is at the checkout.
const longHold = time.Hour

// letterNotice names what a letter about the event would tell the customer, or is "" if they are not told of it.
func letterNotice(e events.Carrier) string {
	switch e := e.(type) {
	case *events.BookingHeld:
		if slices.Contains(e.Awaiting, events.AwaitsPayment) && (e.Waitlist || e.ExpiresAt.Sub(e.OccurredAt) >= longHold) {
			return "letter of the hold"
		}
		return ""
	case *events.RefundFailed: // one for each refund, however often it is tried
		return "letter of refund " + strconv.Itoa(e.Revision)
	case *events.CaptureFailed, *events.PaymentDisputed:
		return ""
	}
	return noticeOf(e)
}

// letterOf takes an event that is spelled out.
func letterOf(e events.Carrier) *Letter {
	facts := e.Known()
	l := &Letter{
		Event: e.Type().Name, Number: numberOf(e), BookingID: facts.BookingID, Waitlist: facts.Waitlist, Currency: oneLine(facts.Currency),
		Discount: facts.TotalDiscount, Total: facts.Subtotal - facts.TotalDiscount, Refund: events.Refunded(facts.Items),
	}
	for _, item := range facts.Items[:min(len(facts.Items), events.MaxItems)] {
		l.Items = append(l.Items, letterItemOf(item))
		l.Tax += l.Items[len(l.Items)-1].Tax
	}
	switch e := e.(type) {
	case *events.BookingHeld:
		l.ExpiresAt = &e.ExpiresAt
	case *events.BookingFailed:
		l.Reason = oneLine(e.Reason)
	case *events.BookingAmended:
		l.Reason, l.Refund = oneLine(e.Kind), e.Refund
	case *events.BookingCancelled:
		if l.Charged, l.Refund, l.Fee = *e.Charged, e.Refund, max(0, *e.Charged-e.Refund); e.CalledOff {
			l.Reason = events.KindCalledOff
		}
	case *events.BookingRescheduled:
		l.PreviousStartsAt = &e.PreviousStartsAt
		for i := range l.Items {
			l.Items[i].Moved = slices.Contains(e.MovedOfferIDs, facts.Items[i].OfferID)
		}
	case *events.RefundFailed:
		l.Owed = max(0, l.Refund-e.Refund)
	}
	return l
}

func letterItemOf(item events.Item) LetterItem {
	told := LetterItem{
		Name: oneLine(cmp.Or(item.Name, item.OfferID)), Quantity: item.Quantity, Cancelled: item.Cancelled,
		Total: item.Total(), TaxPercent: float64(item.TaxBasisPoints) / 100,
	}
	if paid := item.Total() - item.Refund; paid > 0 && item.TaxBasisPoints > 0 {
		told.Tax = item.TaxIn(paid)
	}
	if len(item.SlotIDs) > 0 {
		told.SlotID, told.StartsAt = oneLine(item.SlotIDs[0]), item.StartsAt
		if item.Name == "" && item.OfferID == item.SlotIDs[0] {
			told.Name = ""
		}
	}
	for _, seat := range item.Seats {
		told.Seats = append(told.Seats, oneLine(seat))
	}
	return told
}

// slotIDs returns each slot that the letter names, once.
func (l *Letter) slotIDs() (ids []string) {
	for _, item := range l.Items {
		if item.SlotID != "" && !slices.Contains(ids, item.SlotID) {
			ids = append(ids, item.SlotID)
		}
	}
	return ids
}

// at returns the letter with the slots' names, and with its times in their zones.
func (l Letter) at(known []Slot) *Letter {
	l.Items = slices.Clone(l.Items)
	var first, firstMoved *time.Location
	for i := range l.Items {
		item, zone := &l.Items[i], time.UTC
		if item.SlotID == "" {
			continue
		}
		if j := slices.IndexFunc(known, func(slot Slot) bool { return slot.ID == item.SlotID }); j >= 0 {
			item.SlotName = oneLine(known[j].Name)
			if named, err := zones.Load(known[j].TimeZone); err == nil {
				zone = named
			}
		}
		item.StartsAt, first = timeIn(item.StartsAt, zone), cmp.Or(first, zone)
		if item.Moved {
			firstMoved = cmp.Or(firstMoved, zone)
		}
	}
	l.ExpiresAt, l.PreviousStartsAt = timeIn(l.ExpiresAt, first), timeIn(l.PreviousStartsAt, cmp.Or(firstMoved, first))
	return &l
}

func timeIn(t *time.Time, zone *time.Location) *time.Time {
	if t == nil {
		return nil
	}
	return new(t.In(cmp.Or(zone, time.UTC)))
}

// oneLine keeps a caller's text from passing for lines of the letter.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) || r == '\u200c' || r == '\u200d' { // the joiners are part of Persian and Indic words
			return r
		}
		return ' '
	}, text)
}
