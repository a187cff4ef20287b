package tracker

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/pavane-saga/pavane/events"
)

// TimelineEvent is one event of a saga.
type TimelineEvent struct {
	EventID    uuid.UUID       `json:"eventId"`
	Type       string          `json:"type"`
	Service    string          `json:"service" doc:"Its producer. For a public event, publisher."`
	OccurredAt time.Time       `json:"occurredAt"`
	CausedBy   *uuid.UUID      `json:"causedBy,omitempty"`
	Payload    json.RawMessage `json:"payload,omitempty" doc:"Left out while the schema registry cannot be reached."`
}

func (r routes) timeline(ctx context.Context, id uuid.UUID) ([]TimelineEvent, error) {
	entries, err := sagaLog.Select(ctx, r.DB, "WHERE booking_id = $1 ORDER BY occurred_at, event_id LIMIT 1000", id)
	var timeline []TimelineEvent
	for _, entry := range causalOrder(entries) {
		timeline = append(timeline,
			TimelineEvent{entry.EventID, entry.Type, producerOf[entry.Type], entry.OccurredAt, entry.CausedBy, r.payload(ctx, entry)})
	}
	return timeline, err
}

func (r routes) payload(ctx context.Context, entry LogEntry) json.RawMessage {
	source := &events.Source{Schema: events.SchemaRef{ID: entry.SchemaID}, Avro: entry.Payload}
	if entry.SchemaGUID != nil {
		source.Schema.GUID = *entry.SchemaGUID
	}
	i := slices.IndexFunc(events.All, func(t *events.Type) bool { return t.Name == entry.Type })
	if i < 0 {
		return nil
	}
	e, err := r.Codec.DecodeSource(ctx, events.All[i], source)
	if err != nil {
		return nil
	}
	e.Head().OccurredAt = entry.OccurredAt
	payload, _ := json.Marshal(e)
	return payload
}

// causalOrder takes entries in order of time, and moves each behind its cause.
func causalOrder(entries []LogEntry) (ordered []LogEntry) {
	placed := make([]bool, len(entries))
	var place func(int)
	place = func(i int) {
		if placed[i] {
			return
		}
		placed[i] = true
		for j, earlier := range entries {
			if entries[i].CausedBy != nil && *entries[i].CausedBy == earlier.EventID {
				place(j)
			}
		}
		ordered = append(ordered, entries[i])
	}
	for i := range entries {
		place(i)
	}
	return ordered
}
