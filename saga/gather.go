package saga

import (
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	gatherFrom     = 100                    // records in one fetch; fewer are no rush
	gatherLull     = 200 * time.Millisecond // with no record, after which the rush is over
	maxGatherBytes = 32 << 20
)

// helping is records to process, and the offsets that may be committed after them and all earlier helpings.
type helping struct {
	records []*kgo.Record
	marks   []*kgo.Record // only their places are set
}

// gatherer holds records back in a rush, and then releases all that have one key at once, oldest key first.
// A booking whose saga ended meanwhile is so written once, and not once for each step.
type gatherer struct {
	window time.Duration
	byKey  map[string]*turn
	queue  []*turn
	bytes  int64
}

// turn is a key's place in the queue. Its marks are of fetches whose every record is in it or in an earlier turn.
type turn struct {
	helping
	key   string
	since time.Time
}

func newGatherer(window time.Duration) *gatherer {
	return &gatherer{window: window, byKey: map[string]*turn{}}
}

func (g *gatherer) holds() bool { return len(g.queue) > 0 }

// exchange takes one fetch's records, and returns what may be held no longer. A fetch of none releases all.
func (g *gatherer) exchange(fetched []*kgo.Record, now time.Time) (due helping) {
	if g.window == 0 || !g.holds() && len(fetched) < gatherFrom {
		return helping{fetched, marksOf(fetched)}
	}
	g.hold(fetched, now)
	for g.holds() && (len(fetched) == 0 || g.bytes > maxGatherBytes || now.Sub(g.queue[0].since) >= g.window) {
		t := g.queue[0]
		g.queue[0], g.queue = nil, g.queue[1:]
		delete(g.byKey, t.key)
		for _, record := range t.records {
			g.bytes -= sizeOf(record)
		}
		due = helping{append(due.records, t.records...), append(due.marks, t.marks...)}
	}
	return due
}

func (g *gatherer) hold(fetched []*kgo.Record, now time.Time) {
	for _, record := range fetched {
		t := g.byKey[string(record.Key)]
		if t == nil {
			t = &turn{key: string(record.Key), since: now}
			g.byKey[t.key], g.queue = t, append(g.queue, t)
		}
		t.records, g.bytes = append(t.records, record), g.bytes+sizeOf(record)
	}
	last := g.queue[len(g.queue)-1]
	last.marks = append(last.marks, marksOf(fetched)...)
}

// marksOf copies the place of each partition's last record, so that a mark keeps no record in memory.
func marksOf(records []*kgo.Record) (marks []*kgo.Record) {
	for i, r := range records {
		if i+1 == len(records) || records[i+1].Topic != r.Topic || records[i+1].Partition != r.Partition {
			marks = append(marks, &kgo.Record{Topic: r.Topic, Partition: r.Partition, Offset: r.Offset, LeaderEpoch: r.LeaderEpoch})
		}
	}
	return marks
}
