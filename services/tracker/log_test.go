package tracker

import (
	"bytes"
	"reflect"
	"testing"

	"github.com/google/uuid"
)

func TestALogRowGivesBackItsEntriesWhetherCompressedOrNot(t *testing.T) {
	entry := func(booking uuid.UUID) LogEntry {
		return LogEntry{LogKey: LogKey{booking, uuid.New()}, Type: "FundsHeld", OccurredAt: noon, CausedBy: &uuid.Max, Payload: bytes.Repeat([]byte("gala"), 50)}
	}
	first, alone, second := entry(uuid.Nil), entry(uuid.Max), entry(uuid.Nil)
	rows := pack([]LogEntry{first, alone, second})
	for i, want := range [][]LogEntry{{first, second}, {alone}} {
		if got, err := rows[i].entries(); err != nil || !reflect.DeepEqual(got, want) || rows[i].Compressed != (len(want) > 1) {
			t.Errorf("row %d, compressed %t: got %v (%v), want %v", i, rows[i].Compressed, got, err, want)
		}
	}
}
