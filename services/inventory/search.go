package inventory

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/pavane-saga/pavane/httpapi"
)

// How many slots a page looks through in order. Free places have no index, since every sale would have to keep it up.
const (
	scanForPlaces = 20_000
	scanForText   = 2_000
	// Text that so many of those have is too common for its index, which would have all its matches sorted.
	commonText = 40
)

type slotQuery struct {
	httpapi.PageQuery
	From         time.Time `query:"from" doc:"Those that start at or after this. With from or to, the order is by start."`
	To           time.Time `query:"to" doc:"Those that start before this."`
	IDs          []string  `query:"id,explode" maxItems:"100" doc:"Only the slot with this id. It may be given several times."`
	SupplierID   string    `query:"supplierId" maxLength:"200"`
	Text         string    `query:"q" maxLength:"200" doc:"Part of the id or the name, in any case. A page may then be short and not be the last."`
	MinAvailable int64     `query:"minAvailable" minimum:"0" doc:"Those with this many free places that are not called off. A page may then be short and not be the last."`
}

// startKey is a slot's place in the order by start.
type startKey struct {
	StartsAt time.Time
	ID       string
}

func (r routes) search(ctx context.Context, q *slotQuery) (page httpapi.Page[Slot], err error) {
	if !q.To.IsZero() && q.To.Before(q.From) {
		return page, httpapi.Invalid("query.to", "must not be before from")
	}
	var where httpapi.Where
	where.AddIfSet("starts_at >= ?", q.From)
	where.AddIfSet("starts_at < ?", q.To)
	if len(q.IDs) > 0 {
		where.Add("id = ANY(?)", q.IDs)
	}
	where.AddIfSet("supplier_id = ?", q.SupplierID)
	if q.From.IsZero() && q.To.IsZero() {
		return searchBy(ctx, r, q, where, "id", func(s Slot) string { return s.ID }, func(id string) []any { return []any{id} })
	}
	return searchBy(ctx, r, q, where, "starts_at, id",
		func(s Slot) startKey { return startKey{s.StartsAt, s.ID} }, func(k startKey) []any { return []any{k.StartsAt, k.ID} })
}

// searchBy reads a page in the order of the key K, whose columns are order.
func searchBy[K any](ctx context.Context, r routes, q *slotQuery, where httpapi.Where, order string, keyOf func(Slot) K, columnsOf func(K) []any) (page httpapi.Page[Slot], err error) {
	after, err := httpapi.CursorOf[K](q.PageQuery)
	if err != nil {
		return page, err
	}
	if after != nil {
		columns := columnsOf(*after)
		where.Add("("+order+") > (?"+strings.Repeat(", ?", len(columns)-1)+")", columns...)
	}
	s := search{q, where, order}
	err = r.InIndexOrder(ctx, func(tx pgx.Tx) error {
		found, last, err := s.inOrder(ctx, tx)
		if err == nil && last != nil && q.Text != "" {
			var common bool
			if common, err = s.isTextCommon(ctx, tx); err == nil && !common {
				found, err = s.byText(ctx, tx)
				last = nil
			}
		}
		if err != nil {
			return err
		}
		if page, err = httpapi.PageOf(q.PageQuery, found, keyOf); err == nil && last != nil {
			page.NextCursor, err = httpapi.CursorAfter(keyOf(*last))
		}
		return err
	})
	return page, err
}

// search is a query, with the conditions that the index of its order can serve.
type search struct {
	*slotQuery
	indexed httpapi.Where
	order   string
}

const wordsOfSlot = "(SELECT words FROM listings WHERE slot_id = id)"

// window selects that many slots in order, and one more.
func (s search) window(size int) (query string, args []any) {
	rest, args := s.indexed.SQL(httpapi.PageQuery{Limit: size}, s.order)
	return "(SELECT * FROM slots " + rest + ") slots", args
}

func (s search) isTextCommon(ctx context.Context, tx pgx.Tx) (common bool, err error) {
	window, args := s.window(scanForText)
	query := fmt.Sprintf("SELECT count(*) >= %d FROM %s WHERE strpos(%s, $%d) > 0", commonText, window, wordsOfSlot, len(args)+1)
	err = tx.QueryRow(ctx, query, slices.Concat(args, []any{foldCase(s.Text)})...).Scan(&common)
	return common, err
}

// inOrder looks through a bounded number of slots. If that neither fills the page nor ends the list, last is where it stopped.
func (s search) inOrder(ctx context.Context, tx pgx.Tx) (found []Slot, last *Slot, err error) {
	scanned := s.Limit
	if s.Text != "" {
		scanned = scanForText
	} else if s.MinAvailable > 0 {
		scanned = scanForPlaces
	}
	window, args := s.window(scanned)
	found, err = selectSlots(ctx, tx, fmt.Sprintf(`SELECT * FROM %s WHERE ($%[2]d::bigint = 0 OR available >= $%[2]d AND NOT called_off)
			AND ($%[3]d::text = '' OR strpos(`+wordsOfSlot+`, $%[3]d) > 0) ORDER BY %s LIMIT %d`,
		window, len(args)+1, len(args)+2, s.order, s.Limit+1), s.order, slices.Concat(args, []any{s.MinAvailable, foldCase(s.Text)})...)
	if err != nil || len(found) > s.Limit || scanned == s.Limit {
		return found, nil, err
	}
	end, err := selectSlots(ctx, tx, fmt.Sprintf("SELECT * FROM %s OFFSET %d", window, scanned), s.order, args...)
	if len(end) == 0 {
		return found, nil, err
	}
	return found, &end[0], err
}

// byText starts from the listings that have all the text's trigrams.
func (s search) byText(ctx context.Context, tx pgx.Tx) ([]Slot, error) {
	if _, err := tx.Exec(ctx, "SET LOCAL enable_sort = on; SET LOCAL enable_seqscan = off"); err != nil {
		return nil, err
	}
	where, text := s.indexed, foldCase(s.Text)
	where.AddIfSet("available >= ? AND NOT called_off", s.MinAvailable)
	rest, args := where.SQL(s.PageQuery, s.order)
	// Sorted, the matches are looked up in the order of the slots' key, and for a page by id only until it is full.
	query := fmt.Sprintf(`SELECT * FROM (
		SELECT match.id, capacity, supplier_id, starts_at, sale_opens_at, sale_closes_at, max_per_user, held, sold, available, waiting, called_off, version, seats_version
		FROM (SELECT id FROM (SELECT slot_id AS id FROM listings WHERE trigrams(words) @@ $%d::text::tsquery AND strpos(words, $%d) > 0 OFFSET 0) unsorted ORDER BY id) match,
			LATERAL (SELECT * FROM slots WHERE slots.id = match.id OFFSET 0) slot) slots %s`, len(args)+1, len(args)+2, rest)
	return selectSlots(ctx, tx, query, s.order, slices.Concat(args, []any{trigramQuery(text), text})...)
}

var inLexeme = strings.NewReplacer(`'`, `''`, `\`, `\\`)

// trigramQuery returns the tsquery that the trigrams of any words with this text in them match.
func trigramQuery(text string) string {
	quoted := func(letters []rune) string { return "'" + inLexeme.Replace(string(letters)) + "'" }
	letters := []rune(text)
	if len(letters) < 3 {
		return quoted(letters) + ":*"
	}
	var trigrams []string
	for at := range len(letters) - 2 {
		trigrams = append(trigrams, quoted(letters[at:at+3]))
	}
	return strings.Join(trigrams, " & ")
}
