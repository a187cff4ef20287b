package saga

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"pgregory.net/rapid"

	"github.com/pavane-saga/pavane/internal/seeded"
)

func TestNoOffsetIsMarkedBeforeEveryEarlierRecordIsReleased(t *testing.T) {
	seeded.Check(t, 200, func(t *rapid.T) {
		g, now := newGatherer(time.Second), time.Time{}
		var fetched, marked [3]int64
		var released [3][]int64
		large := make([]byte, maxGatherBytes/300)
		for _, size := range append(rapid.SliceOfN(rapid.IntRange(0, 2*gatherFrom), 1, 12).Draw(t, "fetches"), 0) {
			var records []*kgo.Record
			for range size {
				partition, key := rapid.Int32Range(0, 2).Draw(t, "partition"), rapid.IntRange(0, 150).Draw(t, "key")
				records = append(records, &kgo.Record{Partition: partition, Offset: fetched[partition], Key: []byte(strconv.Itoa(key)), Value: large})
				fetched[partition]++
			}
			now = now.Add(time.Duration(rapid.IntRange(0, 600).Draw(t, "pause")) * time.Millisecond)
			due := g.exchange(records, now)
			for _, r := range due.records {
				released[r.Partition] = append(released[r.Partition], r.Offset)
			}
			for _, mark := range due.marks {
				done := slices.Sorted(slices.Values(released[mark.Partition]))
				if int64(len(done)) <= mark.Offset || done[mark.Offset] != mark.Offset {
					t.Fatalf("offset %d is marked, but only %v are released", mark.Offset, done)
				}
				marked[mark.Partition] = max(marked[mark.Partition], mark.Offset+1)
			}
			if g.bytes > maxGatherBytes || g.holds() && now.Sub(g.queue[0].since) >= g.window {
				t.Fatalf("it holds %d bytes, the oldest since %s", g.bytes, now.Sub(g.queue[0].since))
			}
		}
		for partition, count := range fetched {
			if marked[partition] != count || int64(len(released[partition])) != count {
				t.Fatalf("after a lull, of %d records %d are released and %d marked", count, len(released[partition]), marked[partition])
			}
		}
	})
}

func TestARushReleasesEachKeysRecordsTogether(t *testing.T) {
	fetch := func(from, to int) (records []*kgo.Record) {
		for key := from; key < to; key++ {
			records = append(records, &kgo.Record{Key: []byte(strconv.Itoa(key))})
		}
		return records
	}
	g, start := newGatherer(time.Second), time.Time{}
	for _, step := range []struct {
		after    time.Duration
		fetched  []*kgo.Record
		released int
	}{
		{0, fetch(0, 99), 99}, // no rush
		{0, fetch(0, 100), 0},
		{900 * time.Millisecond, fetch(50, 150), 0},
		{time.Second, fetch(99, 101), 100 + 50 + 1},
		{time.Second, nil, 50 + 1},
	} {
		if got := len(g.exchange(step.fetched, start.Add(step.after)).records); got != step.released {
			t.Errorf("after %s: %d records are released, want %d", step.after, got, step.released)
		}
	}
}
