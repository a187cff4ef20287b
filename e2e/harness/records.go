package harness

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pavane-saga/pavane/events"
)

// Record gives an event a new id and encodes it, for a test that sends records itself.
func (s *System) Record(ctx context.Context, e events.Event) (*kgo.Record, error) {
	codec, err := s.Bus.Codec()
	if err != nil {
		return nil, err
	}
	if err := codec.Register(ctx, e.Type()); err != nil {
		return nil, err
	}
	head := e.Head()
	head.EventID, head.OccurredAt = uuid.Must(uuid.NewV7()), time.Now()
	value, err := codec.Encode(e)
	return &kgo.Record{Topic: s.Topic(e.Type()), Key: []byte(head.BookingID.String()), Value: value}, err
}

// BadRecords returns one record of each kind that cannot be read as a BookingRequested.
func (s *System) BadRecords(ctx context.Context) ([]*kgo.Record, error) {
	var encoded [][]byte
	for _, e := range []events.Event{Request("user", "slot"), Request("nul\x00", "slot"), Request("user", "\xff"), &events.CancellationRequested{}} {
		record, err := s.Record(ctx, e)
		if err != nil {
			return nil, err
		}
		encoded = append(encoded, record.Value)
	}
	good := encoded[0]
	var records []*kgo.Record
	for _, value := range slices.Concat(encoded[1:], [][]byte{
		nil,
		[]byte(`{"userId": "JSON"}`),
		good[:len(good)/2],
		slices.Concat(good, []byte("left over")),
		slices.Concat([]byte{0, 0x7f, 0xff, 0xff, 0xff}, good[5:]),                          // an unknown schema
		slices.Concat(good[:len(good)-4], []byte{0xfe, 0xff, 0xff, 0xff, 0xff, 0xff, 0x7f}), // trillions of coupons
	}) {
		// PostgreSQL could store neither the key nor the header as text.
		records = append(records, &kgo.Record{
			Topic: s.Topic(new(events.BookingRequested).Type()), Key: []byte("\x00\xff"), Value: value,
			Headers: []kgo.RecordHeader{{Key: "\x00\xfe", Value: []byte{0, 0xff}}},
		})
	}
	return records, nil
}
