package e2e

import (
	"net/url"
	"strings"
	"testing"
	"time"

	. "github.com/pavane-saga/pavane/e2e/harness"
	"github.com/pavane-saga/pavane/internal/system/client"
	"github.com/pavane-saga/pavane/services/inventory"
)

// More slots come first than a page looks through, so rare text is found through its index and free places on a later page.
func TestSlotsAreFoundByDateSupplierTextAndFreePlaces(t *testing.T) {
	t.Parallel()
	system := inventoryAlone(t)
	db := system.DB(t, "inventory")
	Must(db.Exec(t.Context(), `INSERT INTO slots (id, capacity, supplier_id, starts_at, held, sold, version)
		SELECT 'A' || n, 0, 'other', '2040-05-01Z', 0, 0, 1 FROM generate_series(1, 21000) n`))(t)
	Must(db.Exec(t.Context(), `INSERT INTO listings (slot_id, name, time_zone, refund_percent, note, updated_by, words, deleted_version)
		SELECT id, 'Live', '', 0, '', '', lower(id) || E'\nlive', 0 FROM slots WHERE id LIKE 'A1%0'`))(t)
	// As an earlier version of the service stores a slot.
	Must(db.Exec(t.Context(), "INSERT INTO slots (id, capacity, supplier_id, starts_at, held, sold) VALUES ('Old-Vic', 1, 'vic', '2040-07-01Z', 0, 0)"))(t)
	may := func(day int) time.Time { return time.Date(2040, time.May, day, 20, 0, 0, 0, time.UTC) }
	for id, slot := range map[string]inventory.Slot{
		"b": {Name: "Soirée d'ÉTÉ", SupplierID: "hall", StartsAt: may(9), Capacity: 5},
		"c": {Name: `100% a_b \ & (live)`, SupplierID: "hall", StartsAt: may(3), Capacity: 1},
		"d": {Name: "Été indien", SupplierID: "club", StartsAt: may(5), Capacity: 9},
		"e": {SupplierID: "club", StartsAt: may(5), Capacity: 9},
	} {
		Must(client.Put(t.Context(), system.Operator, "/slots/"+id, slot))(t)
	}
	Must(client.Post[inventory.Slot](t.Context(), system.Operator, "/slots/e/call-off", "", nil))(t)
	awaitCount(t, system, "inventory", "SELECT count(*) FROM slots WHERE version = 0", 0)

	for query, want := range map[string]string{
		"from=2040-05-03T20:00:00Z&to=2040-05-09T20:00:00Z": "c d e",
		"from=2040-05-02T00:00:00Z&supplierId=hall":         "c b",
		"supplierId=club":                        "d e",
		"id=d&id=b&id=none":                      "b d",
		"minAvailable=5":                         "b d",
		"minAvailable=5&to=2041-01-01T00:00:00Z": "d b",
		"q=été":                                  "b d",
		"q=été&to=2041-01-01T00:00:00Z":          "d b",
		"q=été&minAvailable=6":                   "d",
		"q=été&supplierId=hall":                  "b",
		"q=D'É":                                  "b",
		"q=d-v":                                  "Old-Vic",
		"q=%25":                                  "c",
		"q=_":                                    "c",
		"q=e)":                                   "c",
		"q=%5C+%26":                              "c",
		"q=live&minAvailable=1":                  "c",
		"q=a_b+live":                             "",
	} {
		filter := Must(url.ParseQuery(query + "&limit=1"))(t)
		var ids []string
		for slot, err := range client.Each[inventory.Slot](t.Context(), system.Client, "/slots", filter) {
			Check(t, err)
			ids = append(ids, slot.ID)
		}
		wantEqual(t, query, strings.Join(ids, " "), want)
	}
}
