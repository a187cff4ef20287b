package payment

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/stripe/stripe-go/v85"

	"github.com/pavane-saga/pavane/saga"
)

const (
	newestIntents = 1000 // a stray was made in the last moments before the loss
	strayPatience = 24 * time.Hour
)

// strays voids the authorizations that a lost database made and never published. A payment that goes on
// finds its intent again by its idempotency key. One that ends first never asks.
type strays struct {
	*saga.Runtime
	gateway gateway

	epoch    string               // whose intents have been listed
	suspects map[string]uuid.UUID // the booking of each open intent that no payment has
	until    time.Time
}

func (s *strays) sweep(ctx context.Context) error {
	epoch, err := s.JustResumed(ctx)
	if err != nil {
		return err
	}
	if epoch != "" && epoch != s.epoch {
		if err := s.suspectOpenIntents(ctx); err != nil {
			return withoutSecrets(err)
		}
		s.epoch, s.until = epoch, time.Now().Add(strayPatience)
	}
	if len(s.suspects) == 0 || time.Now().After(s.until) { // the rest may be another deployment's
		clear(s.suspects)
		return nil
	}
	return s.voidStrays(ctx)
}

func (s *strays) suspectOpenIntents(ctx context.Context) error {
	params, listed := &stripe.PaymentIntentListParams{ListParams: stripe.ListParams{Limit: new(int64(pageSize))}}, 0
	for intent, err := range s.gateway.client.V1PaymentIntents.List(ctx, params).All(ctx) {
		if listed++; err != nil || listed > newestIntents {
			return err
		}
		if id := bookingIn(intent.Metadata); id != uuid.Nil && intentOf(intent).isOpen() {
			s.suspects[intent.ID] = id
		}
	}
	return nil
}

func (s *strays) voidStrays(ctx context.Context) error {
	var byBooking map[uuid.UUID]Payment
	err := s.Read(ctx, func() (err error) {
		byBooking, err = paymentsOf(ctx, s.DB, slices.Collect(maps.Values(s.suspects)))
		return err
	})
	if err != nil {
		return err
	}
	for intentID, bookingID := range s.suspects {
		switch p := byBooking[bookingID]; {
		case p.IntentID == intentID:
		case p.Status == Cancelled || p.Status == Failed && p.Detail == overdue: // no later payment can want it
			_, err := s.gateway.client.V1PaymentIntents.Cancel(ctx, intentID, nil)
			if failure, ok := errors.AsType[*stripe.Error](err); err != nil && (!ok || failure.HTTPStatusCode != http.StatusBadRequest) {
				return withoutSecrets(err) // a 400 says that it is closed already
			}
			s.Log.Warn("closed an intent that the database had forgotten", "booking", bookingID, "intent", intentID)
		default:
			continue
		}
		delete(s.suspects, intentID)
	}
	return nil
}
