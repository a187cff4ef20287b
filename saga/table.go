package saga

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"
)

// Table moves rows of type R between a table and a working set, with one array statement a batch.
//
// R's first field is the key K: a uuid.UUID, a string, or an embedded struct of strings. Each exported field
// is a column, named in snake case unless it has a tag `db:"name"`. `db:"-"` leaves a field out, and
// `db:",auto"` reads it but never writes it. A pointer may be NULL. Slices, maps and structs are jsonb.
type Table[K comparable, R any] struct {
	name              string
	all, written, key columns
	insertSQL         string
	readSQL, lockSQL  string
}

// NewTable describes the table of that name.
func NewTable[K comparable, R any](name string) *Table[K, R] {
	if reflect.TypeFor[R]().Field(0).Type != reflect.TypeFor[K]() {
		panic("saga: the first field of a row of " + name + " must be its key")
	}
	t := &Table[K, R]{name: name, all: columnsOf(reflect.TypeFor[R]())}
	t.written = t.all.where(func(c column) bool { return !c.auto })
	t.key = t.all.where(func(c column) bool { return c.path[0] == 0 })
	t.insertSQL = fmt.Sprintf("INSERT INTO %s (%s) %s", name, t.written.names(), t.written.unnested())
	t.readSQL, t.lockSQL = t.loadSQL("OFFSET 0"), t.loadSQL("FOR UPDATE")
	return t
}

// loadSQL looks rows up one by one, in the order of the keys. Either suffix keeps the planner from choosing another way.
func (t *Table[K, R]) loadSQL(suffix string) string {
	return fmt.Sprintf("SELECT found.* FROM (%s) wanted, LATERAL (SELECT %s, ctid AS row_address FROM %s WHERE %s %s) found",
		t.key.unnested(), t.all.names(), t.name, t.key.list("# = wanted.#", " AND "), suffix)
}

// stored is a row as it was loaded. Its address holds for as long as the lock does.
type stored[R any] struct {
	row     R
	address pgtype.TID
}

// Lock returns a map that the next Fetch fills with the rows that exist, locked in key order.
// Rows that the rules put in the map are inserted or updated when the batch commits; if another replica
// inserted the same key first, the batch runs again. To change a pointer, slice or map in a row, replace it.
func (t *Table[K, R]) Lock(tx *Tx, keys []K) map[K]R {
	keys = inLockOrder(keys)
	rows, before := make(map[K]R, len(keys)), make(map[K]stored[R], len(keys))
	t.load(tx, t.lockSQL, keys, func(key K, found stored[R]) { rows[key], before[key] = found.row, found })
	tx.OnSave(func() { t.save(tx, before, rows) })
	return rows
}

// Read is Lock for rows that the rules only look at.
func (t *Table[K, R]) Read(tx *Tx, keys []K) map[K]R {
	rows := map[K]R{}
	t.load(tx, t.readSQL, inLockOrder(keys), func(key K, found stored[R]) { rows[key] = found.row })
	return rows
}

// Append inserts the rows that the rules leave in *rows.
func (t *Table[K, R]) Append(tx *Tx, rows *[]R) {
	tx.OnSave(func() { t.insert(tx, *rows) })
}

func inLockOrder[K comparable](keys []K) []K {
	keys = slices.Clone(keys)
	slices.SortFunc(keys, compareKeys)
	return slices.Compact(keys)
}

func (t *Table[K, R]) load(tx *Tx, sql string, keys []K, keep func(K, stored[R])) {
	if len(keys) == 0 {
		return
	}
	wanted := make([]struct{ Key K }, len(keys)) // laid out like the start of a row
	for i, key := range keys {
		wanted[i].Key = key
	}
	tx.Queue(sql, t.key.arrays(reflect.ValueOf(wanted))...).Query(func(rows pgx.Rows) error {
		var found stored[R]
		row := reflect.ValueOf(&found.row).Elem()
		key := row.Field(0).Addr().Interface().(*K)
		_, err := pgx.ForEachRow(rows, append(t.all.targets(row), &found.address), func() error {
			keep(*key, found)
			found = stored[R]{}
			return nil
		})
		return err
	})
}

func (t *Table[K, R]) save(tx *Tx, before map[K]stored[R], after map[K]R) {
	var newKeys []K
	updated := make([]R, 0, len(before))
	var addresses []pgtype.TID
	var was, is R
	wasValue, isValue := reflect.ValueOf(&was).Elem(), reflect.ValueOf(&is).Elem()
	changed := map[string]bool{}
	for key, row := range after {
		old, existed := before[key]
		if !existed {
			newKeys = append(newKeys, key)
			continue
		}
		was, is = old.row, row
		differs := false
		for _, c := range t.written {
			if c.differs(wasValue, isValue) {
				differs, changed[c.name] = true, true
			}
		}
		if differs {
			updated, addresses = append(updated, row), append(addresses, old.address)
		}
	}
	if len(updated) > 0 {
		set := t.written.where(func(c column) bool { return changed[c.name] })
		tx.Queue(fmt.Sprintf("UPDATE %s SET %s FROM (%s, unnest($%d::tid[]) AS row_address) new WHERE %[1]s.ctid = new.row_address",
			t.name, set.list("# = new.#", ", "), set.unnested(), len(set)+1),
			append(set.arrays(reflect.ValueOf(updated)), addressArray(addresses))...)
	}
	slices.SortFunc(newKeys, compareKeys)
	inserted := make([]R, len(newKeys))
	for i, key := range newKeys {
		inserted[i] = after[key]
	}
	t.insert(tx, inserted)
}

func (t *Table[K, R]) insert(tx *Tx, rows []R) {
	if len(rows) > 0 {
		tx.Queue(t.insertSQL, t.written.arrays(reflect.ValueOf(rows))...)
	}
}

// Querier is a pool, a connection or a plain transaction.
type Querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
}

// Select reads rows outside a batch. rest is the SQL after the table's name.
func (t *Table[K, R]) Select(ctx context.Context, db Querier, rest string, args ...any) ([]R, error) {
	rows, _ := db.Query(ctx, "SELECT "+t.all.names()+" FROM "+t.name+" "+rest, args...)
	return pgx.CollectRows(rows, t.scan)
}

// Get reads one row outside a batch. If there is none, the error is pgx.ErrNoRows.
func (t *Table[K, R]) Get(ctx context.Context, db Querier, key K) (R, error) {
	rows, _ := db.Query(ctx, t.readSQL, t.key.arrays(reflect.ValueOf([]struct{ Key K }{{key}}))...)
	return pgx.CollectOneRow(rows, func(row pgx.CollectableRow) (found R, err error) {
		err = row.Scan(append(t.all.targets(reflect.ValueOf(&found).Elem()), nil)...)
		return found, err
	})
}

// Put inserts or replaces a row outside a batch, and returns it as stored.
// An existing row keeps its values in the columns named by keep.
func (t *Table[K, R]) Put(ctx context.Context, db *pgxpool.Pool, row R, keep ...string) (R, error) {
	set := t.written.where(func(c column) bool { return !slices.Contains(keep, c.name) })
	rows, _ := db.Query(ctx, fmt.Sprintf("%s ON CONFLICT (%s) DO UPDATE SET %s RETURNING %s",
		t.insertSQL, t.key.names(), set.list("# = excluded.#", ", "), t.all.names()),
		t.written.arrays(reflect.ValueOf([]R{row}))...)
	return pgx.CollectOneRow(rows, t.scan)
}

func (t *Table[K, R]) scan(row pgx.CollectableRow) (found R, err error) {
	err = row.Scan(t.all.targets(reflect.ValueOf(&found).Elem())...)
	return found, err
}

// Reader returns Select with its first two arguments filled in.
func (t *Table[K, R]) Reader(ctx context.Context, db Querier) func(rest string, args ...any) ([]R, error) {
	return func(rest string, args ...any) ([]R, error) { return t.Select(ctx, db, rest, args...) }
}
