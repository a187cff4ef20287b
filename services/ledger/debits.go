package ledger

import (
	"context"
	"math/big"
	"strings"
	"time"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/httpapi"
	"github.com/pavane-saga/pavane/internal/base/money"
	"github.com/pavane-saga/pavane/saga"
)

// TransferRequest is money to take from a supplier's account or from a wallet.
type TransferRequest struct {
	Kind      Kind   `json:"kind" enum:"PAYOUT,COMMISSION,WITHDRAWAL,CORRECTION"`
	Account   string `json:"account" minLength:"1" maxLength:"220" doc:"supplier:SUPPLIER for a payout or commission, and wallet:USER for a withdrawal or correction."`
	Amount    int64  `json:"amount" minimum:"1" doc:"In minor units."`
	Currency  string `json:"currency" minLength:"3" format:"currency"`
	Reference string `json:"reference,omitempty" maxLength:"200" doc:"Shown on the statement, such as the bank's reference."`
}

// Debit is a transfer that an operator has made.
type Debit struct {
	IdempotencyKey string `json:"idempotencyKey"`
	TransferRequest
	At    time.Time `json:"at"`
	Actor string    `json:"actor,omitempty"`
}

// debitRoutes has the accounts that each kind of Debit may take from, and the one that it gives to.
var debitRoutes = map[Kind]struct{ fromPrefix, to string }{
	KindPayout:     {SupplierPrefix, PayoutsAccount},
	KindCommission: {SupplierPrefix, CommissionAccount},
	KindWithdrawal: {WalletPrefix, WithdrawalsAccount},
	KindCorrection: {WalletPrefix, DepositsAccount},
}

func (t TransferRequest) source() WalletKey { return WalletKey{t.Account, t.Currency} }

// MakeDebit is the command to make an operator's transfer, once for each key.
type MakeDebit struct {
	saga.Command
	Key      string
	Transfer TransferRequest

	Made    Debit
	Refusal *events.Cause
}

func debit(s *State, c *MakeDebit, now time.Time) []events.Event {
	t := c.Transfer
	earlier, seen := s.Debits[c.Key]
	c.Made, c.Refusal = earlier, nil
	switch prefix, balance := debitRoutes[t.Kind].fromPrefix, s.balance(t.source()); {
	case seen && earlier.TransferRequest != t:
		c.Refusal = events.Refuse(httpapi.IdempotencyKeyReused, "this Idempotency-Key was used for another transfer")
	case seen:
	case prefix == "" || !strings.HasPrefix(t.Account, prefix):
		c.Refusal = events.Refuse(events.InvalidRequest, "account must start with %q for a %s", prefix, t.Kind)
	case balance.Cmp(big.NewInt(t.Amount)) < 0:
		var available int64
		if balance.Sign() > 0 {
			available = balance.Int64()
		}
		c.Refusal = events.Refuse(events.InsufficientFunds, "only %s can be taken from this account", money.Format(available, t.Currency))
	default:
		c.Made = Debit{c.Key, t, now, c.Actor}
		s.takeOut(c.Made)
		return saga.Emit(&events.FundsTransferred{
			Key: c.Key, Kind: string(t.Kind), Account: t.Account, Amount: t.Amount, Currency: t.Currency, Reference: t.Reference,
		})
	}
	return nil
}

func (s *State) takeOut(d Debit) {
	s.Debits[d.IdempotencyKey] = d
	if key := d.source(); isWallet(key.Account) {
		wallet := s.Wallets[key]
		s.Wallets[key] = Wallet{key, wallet.Available - d.Amount, wallet.Held, wallet.Deposited - d.Amount}
	}
	s.Transfers = append(s.Transfers, Transfer{
		At: d.At, Kind: d.Kind, From: d.Account, To: debitRoutes[d.Kind].to, Amount: d.Amount, Currency: d.Currency,
		Actor: d.Actor, DebitKey: new(d.IdempotencyKey),
	})
}

// balance is what can be taken from an account, after the transfers of the batch so far.
func (s *State) balance(key WalletKey) *big.Int {
	if isWallet(key.Account) {
		return big.NewInt(s.Wallets[key].Available)
	}
	balance := new(big.Int)
	if stored, found := s.Balances[key]; found {
		balance.SetString(string(stored), 10)
	}
	for _, t := range s.Transfers {
		switch key {
		case WalletKey{t.To, t.Currency}:
			balance.Add(balance, big.NewInt(t.Amount))
		case WalletKey{t.From, t.Currency}:
			balance.Sub(balance, big.NewInt(t.Amount))
		}
	}
	return balance
}

func (r routes) transfer(ctx context.Context, in *struct {
	Key  string `header:"Idempotency-Key" required:"true" minLength:"1" maxLength:"200"`
	Body TransferRequest
}) (Debit, error) {
	command := &MakeDebit{Key: in.Key, Transfer: in.Body}
	if err := r.Call(ctx, command); err != nil {
		return Debit{}, err
	}
	if command.Refusal != nil {
		return Debit{}, httpapi.Refused(*command.Refusal)
	}
	return command.Made, nil
}
