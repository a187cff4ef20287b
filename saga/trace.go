package saga

import (
	"encoding/hex"
	"regexp"

	"github.com/pavane-saga/pavane/events"
)

var traceparentForm = regexp.MustCompile(`^00-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}$`)

// traceparent continues the trace of the message that caused an event.
// Where that has none, the booking's id is the trace's id.
func traceparent(cause, emitted *events.Header) string {
	span := hex.EncodeToString(emitted.EventID[8:])
	if cause.Source != nil && traceparentForm.MatchString(cause.Source.Traceparent) {
		parent := cause.Source.Traceparent
		return parent[:36] + span + parent[52:]
	}
	return "00-" + hex.EncodeToString(emitted.BookingID[:]) + "-" + span + "-01"
}
