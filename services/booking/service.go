// Package booking owns each booking's outcome. It alone decides between confirming, expiring and cancelling.
package booking

import (
	"context"
	"errors"
	"time"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/internal/base/ratelimit"
	"github.com/pavane-saga/pavane/migrations"
	"github.com/pavane-saga/pavane/saga"
)

// Settings are booking's clocks and its rate limit.
type Settings struct {
	BookingTTL time.Duration `env:"PAVANE_BOOKING_TTL" default:"15m" help:"How long a booking may stay pending."`
	QuoteTTL   time.Duration `env:"PAVANE_QUOTE_TTL" default:"10m" help:"How long a quote lasts."`
	RateLimit  int           `env:"PAVANE_RATE_LIMIT" default:"5" help:"Booking calls for each user in a minute. 0 turns it off."`
}

// New returns the service.
func New(settings Settings) saga.Service[State] {
	waiting, ended := newWaiters(), &outcomes{}
	created, held, rejected := &events.BookingCreated{}, &events.BookingHeld{}, &events.BookingRejected{}
	expired, failed, cancelled := &events.BookingExpired{}, &events.BookingFailed{}, &events.BookingCancelled{}
	amended, rescheduled := &events.BookingAmended{}, &events.BookingRescheduled{}
	return saga.Service[State]{
		Name:       "booking",
		Migrations: migrations.For("booking"),
		Load: func(tx *saga.Tx, batch []saga.Message) *State {
			s := load(tx, batch, settings)
			tx.AfterCommit(func() { waiting.wake(s.Bookings, true) })
			tx.AfterEmit(func(e events.Event) { ended.note(s, e) })
			return s
		},
		Cares:     cares,
		Adoptions: adoptions(),
		Erase:     erase,
		Rules: []saga.Rule[State]{
			onRow(place, &events.BookingRequested{}),
			onStep(acknowledge).MayWait(),
			onStep(joinLine, rejected),
			onStep(takePlaces, created, held, rejected),
			onRow(confirmThenCancelWished, &events.BookingConfirmed{}, amended, cancelled),
			onStep(fail[*events.FraudCheckFailed], failed),
			onStep(fail[*events.PromoReserveFailed], failed),
			onRow(couponsFreed, failed, cancelled),
			onRow(expire, expired, failed),
			onStep(stopHoarding, expired, failed),

			onCall(payOnCall, created, held, &events.PaymentAbandoned{}),
			onRow(payOnEvent, created, held, &events.PaymentAbandoned{}),
			onStep(requireAction),
			onRow(paymentFailed[*events.PaymentFailed], created, held, rejected),
			onRow(paymentFailed[*events.FundsHoldFailed], created, held, rejected),
			onCall(extend, held),
			onCall(gateOnCall, created, held, rejected),
			onRow(gateOnEvent, created, held, rejected),

			onCall(cancelOnCall, cancelled, amended, rescheduled),
			onRow(cancelOnEvent, cancelled, amended, rescheduled),
			onRow(cancelItemsOnEvent, cancelled, amended, rescheduled),
			saga.On(cancelUnpaid, cancelled),
			onCall(goodwill, amended),
			saga.On(slotChanged),
			onRow(followOnCommand, cancelled, amended, rescheduled),
			onRow(placesFreed),
			onRow(allFreed),

			onRow(cardCaptured, amended),
			onRow(cardRefunded, amended),
			onRow(cardVoided),
			onRow(captureFailed),
			onRow(refundFailed),
			onRow(disputed),
			onCall(resolve, &events.ReviewResolved{}),
			onRow(repeat, &events.BookingConfirmed{}, failed, cancelled, amended, &events.OutcomeRepeated{}),

			saga.On(requestErasure, &events.ErasureRequested{}),
			saga.On(erasureChecked),
			saga.On(announceErasure, &events.ErasureRequested{}, &events.UserErased{}),
			saga.On(erasureCompleted),

			saga.On(putOffer, &events.OfferChanged{}),
			saga.On(deleteOffer, &events.OfferChanged{}),
			saga.On(putPolicy, &events.PolicyChanged{}),
			saga.On(deletePolicy, &events.PolicyChanged{}),
		},
		Setup: func(rt *saga.Runtime) error {
			ended.register(rt)
			return setup(rt, settings, waiting)
		},
	}
}

// cares drops the events that are another service's to answer.
func cares(e events.Event) bool {
	switch e := e.(type) {
	case *events.PaymentFailed:
		return e.PaymentNumber > 0
	case *events.FundsHoldFailed:
		return e.PaymentNumber > 0
	case *events.SlotReleased:
		return e.KeepCoupons
	case *events.BlocklistChanged:
		return e.Blocked
	}
	return true
}

func setup(rt *saga.Runtime, settings Settings, waiting *waiters) error {
	if settings.BookingTTL <= 0 || settings.QuoteTTL <= 0 || settings.RateLimit < 0 {
		return errors.New("PAVANE_BOOKING_TTL and PAVANE_QUOTE_TTL must be positive, and PAVANE_RATE_LIMIT not negative")
	}
	limiter, err := ratelimit.New(settings.RateLimit, rt.Config.RedisURL, rt.Config.TopicPrefix+"rate:")
	if err != nil {
		return err
	}
	routes{rt, settings, limiter, waiting}.register()
	serveAudit(rt)
	rt.Every(time.Second, "expire bookings", func(ctx context.Context) error { return expireOverdue(ctx, rt) })
	rt.Every(time.Second, "follow the slots' changes", func(ctx context.Context) error { return sweepSlots(ctx, rt) })
	rt.Every(time.Second, "announce erasures", func(ctx context.Context) error { return announceErasures(ctx, rt) })
	rt.Every(time.Minute, "prune quotes", func(ctx context.Context) error { return pruneQuotes(ctx, rt) })
	rt.Go(func(ctx context.Context) error { return waiting.poll(ctx, rt) })
	return nil
}
