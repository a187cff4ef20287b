package booking

import (
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/saga"
)

// State is the working set.
type State struct {
	Settings Settings
	Bookings map[uuid.UUID]Booking
	Quotes   map[uuid.UUID]Quote
	Offers   map[string]Offer
	Policies map[string]Policy
	Pauses   map[string]Pause
	// Keyed is the booking that each idempotency key has made.
	Keyed map[UserKey]uuid.UUID
}

// UserKey is an idempotency key, in its user's scope.
type UserKey struct{ UserID, Key string }

// Booking is one booking's row.
type Booking struct {
	ID     uuid.UUID
	Seq    int64 `db:",auto"` // the order of lists
	Status Status
	events.Cause

	// The request. Its fields are listed so that one added to the event needs no column.
	UserID, SlotID string
	Quantity       int
	Subtotal       int64
	Currency       string
	CouponCodes    []string
	QuoteID        *uuid.UUID
	PaymentMethod  *string
	Metadata       map[string]string
	IdempotencyKey *string

	Priced         bool // booking set the subtotal itself, when it took the call
	Checked        bool // SlotReserved was answered
	Created        bool // the answer was BookingCreated
	ActionRequired bool

	Score      int
	Discount   int64
	SupplierID string
	StartsAt   *time.Time
	Tiers      []Tier // the policy as it stood when the booking was created

	CreatedAt, ExpiresAt time.Time
	ConfirmedAt, EndedAt *time.Time // it ends by failing or by being cancelled
	RefundPercent        int
	Refund               int64

	InReview bool
	Reviews  []Review
}

// Status is where a booking stands.
type Status string

// The statuses of a Booking.
const (
	// Noted is a cancellation that came before its request. The API does not show it.
	Noted     Status = "NOTED"
	Pending   Status = "PENDING"
	Confirmed Status = "CONFIRMED"
	Failed    Status = "FAILED"
	Cancelled Status = "CANCELLED"
	// ManualReview is shown for a booking that is InReview. It is never stored.
	ManualReview Status = "MANUAL_REVIEW"
)

// Review is one failure of a card payment, and what an operator decided about it.
type Review struct {
	Attempt    int        `json:"attempt"`
	Step       string     `json:"step" enum:"capture,refund"`
	Reason     string     `json:"reason"`
	Detail     string     `json:"detail"`
	OpenedAt   time.Time  `json:"openedAt"`
	Action     string     `json:"action,omitempty" enum:"retry,settled"`
	Note       string     `json:"note,omitempty"`
	ResolvedAt *time.Time `json:"resolvedAt,omitempty"`
}

// Policy says what a cancellation refunds.
type Policy struct {
	ID     string `json:"id" readOnly:"true"`
	Active bool   `json:"active" doc:"New bookings are refused under a policy that is not."`
	Tiers  []Tier `json:"tiers" maxItems:"50" nullable:"false"`
}

// Tier refunds a percent while at least that many hours are left before the start.
type Tier struct {
	HoursBefore   int `json:"hoursBefore" minimum:"0" maximum:"1000000"`
	RefundPercent int `json:"refundPercent" minimum:"0" maximum:"100"`
}

// Offer is a slot's price and policy.
type Offer struct {
	SlotID    string `json:"slotId" readOnly:"true"`
	UnitPrice int64  `json:"unitPrice" minimum:"0" doc:"In minor units."`
	Currency  string `json:"currency" minLength:"3" format:"currency"`
	PolicyID  string `json:"policyId" minLength:"1" maxLength:"200"`
}

// Quote fixes a price for one user, slot and quantity.
type Quote struct {
	ID        uuid.UUID  `json:"id"`
	UserID    string     `json:"userId"`
	SlotID    string     `json:"slotId"`
	Quantity  int        `json:"quantity"`
	Subtotal  int64      `json:"subtotal"`
	Currency  string     `json:"currency"`
	ExpiresAt time.Time  `json:"expiresAt"`
	BookingID *uuid.UUID `json:"bookingId,omitempty" doc:"The booking that holds it."`
}

var (
	bookings = saga.NewTable[uuid.UUID, Booking]("bookings")
	quotes   = saga.NewTable[uuid.UUID, Quote]("quotes")
	offers   = saga.NewTable[string, Offer]("offers")
	policies = saga.NewTable[string, Policy]("policies")
)

func load(tx *saga.Tx, batch []saga.Message, settings Settings) *State {
	var quoteIDs []uuid.UUID
	var slotIDs, policyIDs []string
	var keys []UserKey
	priced := func(r *events.Request) {
		slotIDs = append(slotIDs, r.SlotID)
		if r.QuoteID != nil {
			quoteIDs = append(quoteIDs, *r.QuoteID)
		}
	}
	creating := false
	for _, m := range batch {
		switch m := m.(type) {
		case *events.SlotReserved:
			priced(&m.Request)
			creating = true
		case *Place:
			priced(&m.Request)
			if m.Key != "" {
				keys = append(keys, UserKey{m.Request.UserID, m.Key})
			}
		}
	}
	s := &State{Settings: settings, Bookings: bookings.Lock(tx, saga.BookingIDs(batch)), Offers: offers.Read(tx, slotIDs)}
	s.Pauses = readPause(tx, batch)
	tx.Fetch()
	for _, b := range s.Bookings {
		if b.QuoteID != nil {
			quoteIDs = append(quoteIDs, *b.QuoteID)
		}
	}
	if creating {
		for _, offer := range s.Offers {
			policyIDs = append(policyIDs, offer.PolicyID)
		}
	}
	s.Quotes, s.Policies = quotes.Lock(tx, quoteIDs), policies.Read(tx, policyIDs)
	s.Keyed = findKeyed(tx, keys)
	return s
}

// findKeyed follows the quotes' locks, so that a call which waited for its own twin finds the twin's booking.
func findKeyed(tx *saga.Tx, keys []UserKey) map[UserKey]uuid.UUID {
	keyed := map[UserKey]uuid.UUID{}
	if keys == nil {
		return keyed
	}
	users, texts := make([]string, len(keys)), make([]string, len(keys))
	for i, key := range keys {
		users[i], texts[i] = key.UserID, key.Key
	}
	// The ORDER BY matches only the unique index, and so keeps the plan off the user's whole history.
	tx.Queue(`SELECT wanted.*, found.id FROM unnest($1::text[], $2::text[]) wanted(user_id, key),
		LATERAL (SELECT id, idempotency_key FROM bookings WHERE user_id = wanted.user_id AND idempotency_key >= wanted.key
			ORDER BY idempotency_key LIMIT 1) found WHERE found.idempotency_key = wanted.key`, users, texts).
		Query(func(rows pgx.Rows) error {
			var key UserKey
			var id uuid.UUID
			_, err := pgx.ForEachRow(rows, []any{&key.UserID, &key.Key, &id}, func() error { keyed[key] = id; return nil })
			return err
		})
	return keyed
}
