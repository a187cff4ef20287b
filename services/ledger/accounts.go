package ledger

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/pavane-saga/pavane/httpapi"
)

// Sum is a whole number in decimal digits, and a number in JSON. A sum over many wallets can pass an int64.
type Sum string

// MarshalJSON implements json.Marshaler.
func (s Sum) MarshalJSON() ([]byte, error) { return []byte(s), nil }

// UnmarshalJSON implements json.Unmarshaler.
func (s *Sum) UnmarshalJSON(digits []byte) error {
	*s = Sum(digits)
	return nil
}

// Schema implements huma.SchemaProvider.
func (Sum) Schema(huma.Registry) *huma.Schema { return &huma.Schema{Type: huma.TypeInteger} }

// Balance is what an account has in one currency.
type Balance struct {
	Account  string `json:"id"`
	Currency string `json:"currency"`
	Balance  Sum    `json:"balance"`
}

const (
	walletBalances = "(SELECT account, currency, available::numeric AS amount FROM wallets) b"
	otherBalances  = "(SELECT account, currency, sum(amount) AS amount FROM balances GROUP BY 1, 2) b"
	creditEntries  = "(SELECT " + entryColumns + ", from_account AS counterparty, amount, to_account AS account FROM transfers) e"
	debitEntries   = "(SELECT " + entryColumns + ", to_account AS counterparty, -amount AS amount, from_account AS account FROM transfers) e"
	entryColumns   = "id, at, kind, booking_id, currency, revision, actor, debit_key"
)

// merge pages through two sources as one. Each is cut to a page first, so that its index does the work.
func merge(columns, first, second, rest string) string {
	return fmt.Sprintf("SELECT %s FROM ((SELECT * FROM %s %s) UNION ALL (SELECT * FROM %s %[3]s)) merged %[3]s", columns, first, rest, second)
}

// scanForText is how many wallets one page of a search looks through.
const scanForText = 20_000

const byAccount = "account, currency"

func (r routes) listAccounts(ctx context.Context, q *struct {
	httpapi.PageQuery
	Prefix string `query:"prefix" maxLength:"220" doc:"Only accounts that start so, such as wallet: or supplier:."`
	Text   string `query:"q" maxLength:"220" doc:"Only accounts with this in their id, in any case. A page may then be short and not be the last."`
	InDebt bool   `query:"inDebt" doc:"Only suppliers who owe money, because refunds or disputes followed their payout."`
}) (page httpapi.Page[Balance], err error) {
	after, err := httpapi.CursorOf[WalletKey](q.PageQuery)
	if err != nil {
		return page, err
	}
	var where httpapi.Where
	if after != nil {
		where.Add("(account, currency) > (?, ?)", after.Account, after.Currency)
	}
	if q.Prefix != "" {
		where.Add("account >= ? AND account < ?", q.Prefix, q.Prefix+"\U0010FFFF")
	}
	var last *WalletKey
	if q.Text != "" {
		if last, err = r.lastToScan(ctx, where); err != nil {
			return page, err
		}
		where.Add(`strpos(lower(account COLLATE "default"), lower(?)) > 0`, q.Text)
	}
	if last != nil {
		where.Add("(account, currency) <= (?, ?)", last.Account, last.Currency)
	}
	if q.InDebt {
		where.Add("starts_with(account, ?) AND amount < 0", SupplierPrefix)
	}
	rest, args := where.SQL(q.PageQuery, byAccount)
	rows, _ := r.DB.Query(ctx, merge("account, currency, amount::text", walletBalances, otherBalances, rest), args...)
	found, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Balance])
	if err != nil {
		return page, err
	}
	page, err = httpapi.PageOf(q.PageQuery, found, func(b Balance) WalletKey { return WalletKey{b.Account, b.Currency} })
	if err == nil && page.NextCursor == nil && last != nil {
		page.NextCursor, err = httpapi.CursorAfter(*last)
	}
	return page, err
}

// lastToScan returns the wallet at which a search stops, or nil if it reaches the end.
func (r routes) lastToScan(ctx context.Context, where httpapi.Where) (*WalletKey, error) {
	first, args := where.SQL(httpapi.PageQuery{}, byAccount)
	rows, _ := r.DB.Query(ctx, fmt.Sprintf("SELECT %s FROM wallets %s OFFSET %d", byAccount, first, scanForText-1), args...)
	last, err := pgx.CollectOneRow(rows, pgx.RowToAddrOfStructByPos[WalletKey])
	if errors.Is(err, pgx.ErrNoRows) {
		err = nil
	}
	return last, err
}

// ByAccount is the input of a route about one account.
type ByAccount struct {
	ID string `path:"id" maxLength:"220" doc:"wallet:USER, supplier:SUPPLIER, promotions, card-clearing, holds, deposits, payouts, commission or withdrawals."`
}

// Account is an account's balance in each currency.
type Account struct {
	ID       string    `json:"id"`
	Balances []Balance `json:"balances" nullable:"false"`
}

func (r routes) account(ctx context.Context, in *struct {
	ByAccount
	At time.Time `query:"at" doc:"The balances before any entry of this time or later."`
}) (Account, error) {
	var since *time.Time // NULL takes nothing back
	if !in.At.IsZero() {
		since = &in.At
	}
	rows, _ := r.DB.Query(ctx, `SELECT account, currency, sum(amount)::text FROM (
		SELECT * FROM `+walletBalances+` UNION ALL SELECT * FROM `+otherBalances+`
		UNION ALL SELECT account, currency, -amount FROM `+creditEntries+` WHERE at >= $2
		UNION ALL SELECT account, currency, -amount FROM `+debitEntries+` WHERE at >= $2
		) parts WHERE account = $1 GROUP BY 1, 2 ORDER BY 2`, in.ID, since)
	balances, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Balance])
	if err == nil && len(balances) == 0 {
		err = pgx.ErrNoRows
	}
	return Account{in.ID, balances}, httpapi.IfMissing(err, "ACCOUNT_NOT_FOUND")
}

// Entry is one side of a transfer.
type Entry struct {
	ID           int64      `json:"id" doc:"Both sides of a transfer share it."`
	At           time.Time  `json:"at"`
	Kind         Kind       `json:"kind" enum:"DEPOSIT,HOLD,RELEASE,CAPTURE,REFUND,DISPUTE,DISPUTE_REVERSAL,PAYOUT,COMMISSION,WITHDRAWAL,CORRECTION"`
	BookingID    *uuid.UUID `json:"bookingId,omitempty"`
	Counterparty string     `json:"counterparty"`
	Amount       int64      `json:"amount" doc:"Negative if it left the account."`
	Currency     string     `json:"currency"`
	Revision     int        `json:"revision,omitempty" doc:"The booking's revision that the ledger had reached."`
	Actor        string     `json:"actor,omitempty" doc:"Who made a deposit or an operator's transfer."`
	Reference    string     `json:"reference,omitempty"`
}

func (r routes) listEntries(ctx context.Context, q *struct {
	ByAccount
	httpapi.PageQuery
	From  time.Time `query:"from" doc:"Included."`
	To    time.Time `query:"to" doc:"Not included."`
	Order string    `query:"order" enum:"oldest,newest" default:"oldest" doc:"Which comes first."`
}) (httpapi.Page[Entry], error) {
	type place struct {
		At time.Time
		ID int64
	}
	var where httpapi.Where
	where.Add("account = ?", q.ID)
	where.AddIfSet("at >= ?", q.From)
	where.AddIfSet("at < ?", q.To)
	after, order := "(at, id) > (?, ?)", "at, id"
	if q.Order == "newest" {
		after, order = "(at, id) < (?, ?)", "at DESC, id DESC"
	}
	const columns = `id, at, kind, booking_id, counterparty, amount, currency, revision, actor,
		coalesce((SELECT reference FROM debits WHERE idempotency_key = debit_key), '')`
	return httpapi.List(q.PageQuery, &where, after, order, func(e Entry) place { return place{e.At, e.ID} },
		func(rest string, args ...any) ([]Entry, error) {
			rows, _ := r.DB.Query(ctx, merge(columns, creditEntries, debitEntries, rest), args...)
			return pgx.CollectRows(rows, pgx.RowToStructByPos[Entry])
		})
}
