package booking

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/saga"
)

// maxPayments is how many times a customer may try to pay for one hold.
const maxPayments = 5

// Hold is a booking's pause, between getting its places and being paid.
type Hold struct {
	Seconds  int  `json:"seconds,omitempty"` // as asked for, or 0 if only gates hold the booking
	Waitlist bool `json:"waitlist,omitempty"`
	// ByCustomer keeps the hold within the booking TTL, unless it is a turn on the waiting list.
	ByCustomer bool      `json:"byCustomer,omitempty"`
	BeganAt    time.Time `json:"beganAt,omitzero"`
	Round      int       `json:"round,omitempty"` // of the last BookingHeld

	PaymentNumber int            `json:"paymentNumber,omitempty"` // of the last one opened
	Failures      []events.Cause `json:"failures,omitempty"`      // of the payments, in their order
}

func (b *Booking) hold() Hold {
	if b.Hold == nil {
		return Hold{}
	}
	return *b.Hold
}

// Payment is how a customer wants to pay for a hold.
type Payment struct {
	PaymentMethod *string           `json:"paymentMethod,omitempty" minLength:"1" maxLength:"200" doc:"A Stripe payment method or confirmation token. Without one, the wallet pays."`
	Metadata      map[string]string `json:"metadata,omitempty" doc:"Added to the booking's."`
}

// over returns the request as it is once this payment opens.
func (p *Payment) over(r events.Request) events.Request {
	if r.PaymentMethod = p.PaymentMethod; len(p.Metadata) > 0 {
		merged := map[string]string{}
		maps.Copy(merged, r.Metadata)
		maps.Copy(merged, p.Metadata)
		r.Metadata = merged
	}
	return r
}

// proceed moves on a booking that has its places and no open payment: it is rejected, held or created.
func (b *Booking) proceed(facts events.Facts, now time.Time) []events.Event {
	awaiting, refusal := b.openGates()
	if refusal != nil {
		return reject(b, facts, *refusal)
	}
	next := b.nextPayment()
	if b.hold().Seconds > 0 && next < 0 {
		awaiting = slices.Insert(awaiting, 0, events.AwaitsPayment)
	}
	if len(awaiting) > 0 {
		return b.pause(facts, awaiting, now)
	}
	if hold := b.hold(); hold.Seconds > 0 {
		hold.PaymentNumber++
		facts.Request, facts.PaymentNumber = b.Wishes[next].Payment.over(facts.Request), hold.PaymentNumber
		b.Hold, b.PaymentMethod, b.Metadata, b.Wishes = &hold, facts.PaymentMethod, facts.Metadata, slices.Clone(b.Wishes)
		b.Wishes[next].Payment = nil
	}
	b.enter(Paying)
	return saga.Emit(&events.BookingCreated{Facts: facts, ExpiresAt: new(b.ExpiresAt), UsedKeys: b.usedKeys()})
}

func (b *Booking) pause(facts events.Facts, awaiting []string, now time.Time) []events.Event {
	hold := b.hold()
	hold.Round, hold.BeganAt = hold.Round+1, cmp.Or(hold.BeganAt, now)
	held := &events.BookingHeld{
		Facts: facts, Round: hold.Round, Awaiting: awaiting, ExpiresAt: b.ExpiresAt, UsedKeys: b.usedKeys(),
		Waited: hold.Waitlist && b.Stage() == InLine, PaymentFailure: hold.failure(hold.PaymentNumber).Code(),
	}
	b.Hold = &hold
	b.enter(Paused, awaiting...)
	return saga.Emit(held)
}

// failure returns why the payment with that number failed, or nil.
func (h Hold) failure(number int) *events.Cause {
	if number < 1 || number > len(h.Failures) {
		return nil
	}
	return &h.Failures[number-1]
}

// nextPayment returns the index of the wish to pay that has not been opened, or -1.
func (b *Booking) nextPayment() int {
	return slices.IndexFunc(b.Wishes, func(w Wish) bool { return w.Payment != nil })
}

// Pay is the command to pay for a held booking.
type Pay struct {
	saga.Command
	Key string // for idempotency, or empty
	Payment

	Answer
	Number int // of the payment that the call asks for
}

func payOnCall(_ *State, b *Booking, c *Pay, now time.Time) ([]events.Event, *events.Cause) {
	wish := newWish(c.Key, c.Payment)
	if earlier, refusal := b.earlier(wish); earlier != nil || refusal != nil {
		c.Number = cmp.Or(earlier, &wish).PaymentNumber
		return nil, refusal
	}
	if !b.reserved() {
		return nil, events.Refuse(NotHeld, "the booking has not been given places")
	}
	c.Number = b.hold().PaymentNumber + 1
	return b.pay(wish, c.Payment, now)
}

func payOnEvent(_ *State, b *Booking, e *events.PaymentRequested, now time.Time) (emitted []events.Event) {
	payment := Payment{e.PaymentMethod, e.Metadata}
	wish := newWish(keyOf(e.Key), payment)
	if b.note(e.BookingID, now); !b.isNew(wish) {
		return nil
	}
	if wish.Refusal = checkKey(e.Key); wish.Refusal == nil {
		emitted, wish.Refusal = b.pay(wish, payment, now)
	}
	if wish.Refusal != nil {
		b.Wishes = appended(b.Wishes, wish)
	}
	return emitted
}

// pay makes a payment the next to open. One that comes before the pause waits for it.
func (b *Booking) pay(wish Wish, payment Payment, now time.Time) ([]events.Event, *events.Cause) {
	if refusal := b.refusesPayment(payment, now); refusal != nil {
		return nil, refusal
	}
	wish.Payment, wish.PaymentNumber = &payment, b.hold().PaymentNumber+1
	b.Wishes = appended(b.Wishes, wish)
	switch b.Stage() {
	case Paused:
		return b.proceed(b.facts(), now), nil
	case Paying:
		b.ActionRequired = false
		return saga.Emit(&events.PaymentAbandoned{Facts: b.facts()}), nil
	}
	return nil, nil
}

func (b *Booking) refusesPayment(payment Payment, now time.Time) *events.Cause {
	lapsed := b.reserved() && !now.Before(b.ExpiresAt) // before that, getting its places may still give it a new deadline
	switch {
	case !b.undecided() || b.Status == Pending && (b.hold().Seconds == 0 || b.Stage() == Rejected || lapsed):
		return events.Refuse(NotHeld, "the booking is not held for payment")
	case b.nextPayment() >= 0, b.Stage() == Paying && (!b.ActionRequired || b.hold().PaymentNumber == maxPayments):
		return events.Refuse(PaymentInProgress, "another payment for the booking is under way")
	}
	paid := payment.over(events.Request{Metadata: b.Metadata})
	return paid.CheckPayment()
}

// isOpen reports whether the payment with that number is the one under way.
func (b *Booking) isOpen(number int) bool { return b.at(Paying) && number == b.hold().PaymentNumber }

func requireAction(_ *State, b *Booking, e *events.PaymentActionRequired, _ time.Time) []events.Event {
	if abandoned := e.PaymentNumber > 0 && b.nextPayment() >= 0; b.isOpen(e.PaymentNumber) && !abandoned {
		b.ActionRequired = true
	}
	return nil
}

// paymentFailed keeps a hold's places for another try. The failure of a booking's only payment is inventory's to hear.
func paymentFailed[E events.Undo](_ *State, b *Booking, e E, now time.Time) []events.Event {
	if !b.isOpen(e.Known().PaymentNumber) {
		return nil
	}
	hold := b.hold()
	hold.Failures = appended(hold.Failures, e.Why())
	b.Hold, b.ActionRequired = &hold, false
	if hold.PaymentNumber == maxPayments {
		return reject(b, b.facts(), e.Why())
	}
	return b.proceed(b.facts(), now)
}

// Extend is the command to keep a paused booking's places for longer. It never shortens the hold.
type Extend struct {
	saga.Command
	Seconds int           // from now
	Longest time.Duration // from when the hold began

	Answer
}

func extend(_ *State, b *Booking, c *Extend, now time.Time) ([]events.Event, *events.Cause) {
	switch {
	case b.at(Paying) && b.Hold != nil:
		return nil, events.Refuse(PaymentInProgress, "a payment for the booking is under way")
	case !b.at(Paused) || !now.Before(b.ExpiresAt):
		return nil, events.Refuse(NotHeld, "the booking is not held")
	}
	until := slices.MinFunc([]time.Time{now.Add(time.Duration(c.Seconds) * time.Second), b.Hold.BeganAt.Add(c.Longest)}, time.Time.Compare)
	if !until.After(b.ExpiresAt) {
		return nil, nil
	}
	b.ExpiresAt = until
	return b.pause(b.facts(), b.Awaiting, now), nil
}
