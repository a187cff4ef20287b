// Package fraud decides whether a request makes sense and whether its customer may book.
package fraud

import (
	"errors"
	"fmt"
	"time"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/internal/base/money"
	"github.com/pavane-saga/pavane/migrations"
	"github.com/pavane-saga/pavane/saga"
)

// Settings tune the score.
type Settings struct {
	VelocityLimit  int              `name:"fraud-velocity-limit" env:"PAVANE_FRAUD_VELOCITY_LIMIT" default:"60" help:"More requests than this from one user within the window are blocked. 0 turns it off."`
	VelocityWindow time.Duration    `name:"fraud-velocity-window" env:"PAVANE_FRAUD_VELOCITY_WINDOW" default:"10m" help:"The window of the velocity limit."`
	MaxSubtotal    map[string]int64 `name:"fraud-max-subtotal" env:"PAVANE_FRAUD_MAX_SUBTOTAL" mapsep:"," placeholder:"EUR=500000,…" help:"A larger subtotal, in minor units, is blocked."`
	ScorerSettings
}

// New returns the service.
func New(settings Settings) saga.Service[State] {
	waiting := new(backlog)
	return saga.Service[State]{
		Name:       "fraud",
		Migrations: migrations.For("fraud"),
		Load:       func(tx *saga.Tx, batch []saga.Message) *State { return settings.load(tx, batch, waiting) },
		Erase:      saga.KeepsNothingPersonal[State],
		Rules: []saga.Rule[State]{
			saga.On(check, &events.FraudCheckPassed{}, &events.FraudCheckFailed{}).InWaves(),
			saga.On(conclude, &events.FraudCheckPassed{}, &events.FraudCheckFailed{}),
			saga.On(block, &events.BlocklistChanged{}),
			saga.On(unblock, &events.BlocklistChanged{}),
		},
		Adoptions: adoptions,
		UsesJobs:  true,
		Setup: func(rt *saga.Runtime) error {
			routes{rt}.register()
			if err := settings.check(); err != nil {
				return err
			}
			if settings.VelocityLimit > 0 {
				waiting.follow(rt, settings.VelocityWindow)
			}
			pruneVelocities(rt, settings.VelocityWindow)
			return settings.setup(rt)
		},
	}
}

func (s Settings) check() error {
	if s.VelocityLimit < 0 || s.VelocityWindow < time.Second {
		return errors.New("PAVANE_FRAUD_VELOCITY_LIMIT must not be negative, and its window must be at least 1s")
	}
	for currency := range s.MaxSubtotal {
		if !money.IsCurrency(currency) {
			return fmt.Errorf("PAVANE_FRAUD_MAX_SUBTOTAL: %q is not an ISO 4217 code in capitals", currency)
		}
	}
	return nil
}
