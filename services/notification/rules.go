package notification

import (
	"encoding/json"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/saga"
)

func tell[E events.Carrier](s *State, e E, now time.Time) []events.Event {
	if s.Notices == nil {
		return nil
	}
	facts, name, notice := e.Known(), e.Type().Name, noticeOf(e)
	told := s.Notices[facts.BookingID].Told
	if slices.Contains(told, notice) {
		return nil
	}
	s.Notices[facts.BookingID] = Notices{facts.BookingID, append(slices.Clip(told), notice)}

	deliver := func(lane uuid.UUID, body string) {
		s.Deliveries = append(s.Deliveries, Delivery{
			ID: uuid.NewSHA1(lane, append(facts.BookingID[:], notice...)), Lane: lane,
			BookingID: facts.BookingID, UserID: facts.UserID, Event: name, Body: body,
			Status: Pending, CreatedAt: now, NextAttemptAt: &now, RetryUntil: now.Add(retryFor),
		})
		s.send(lane)
	}
	for _, subscriber := range s.Subscribers {
		if slices.Contains(subscriber.Events, name) {
			deliver(subscriber.Lane, payloadOf(e))
		}
	}
	if _, reachable := s.Contacts[facts.UserID]; reachable && subjects[name] != "" {
		deliver(mailLane, letterOf(e))
	}
	return nil
}

// noticeOf names what an event tells, whatever its id.
func noticeOf(e events.Event) string {
	switch e := e.(type) {
	case *events.CaptureFailed:
		return e.Type().Name + strconv.Itoa(e.Attempt)
	case *events.RefundFailed:
		return e.Type().Name + strconv.Itoa(e.Attempt)
	}
	return e.Type().Name
}

// payloadOf is the envelope that Standard Webhooks recommends.
func payloadOf(e events.Event) string {
	payload, err := json.Marshal(struct {
		Type      string       `json:"type"`
		Timestamp time.Time    `json:"timestamp"`
		Data      events.Event `json:"data"`
	}{e.Type().Name, e.Head().OccurredAt.UTC(), e})
	if err != nil {
		panic(err) // its time is past the year 9999, so the record is parked
	}
	return string(payload)
}

// Wake is the command to send what is due in a lane.
type Wake struct {
	saga.Command
	Lane uuid.UUID
}

func wake(s *State, c *Wake, _ time.Time) []events.Event {
	s.send(c.Lane)
	return nil
}

func (s *State) send(lane uuid.UUID) {
	if job := saga.Job(Send{lane}); !slices.Contains(s.Jobs, job) {
		s.Jobs = append(s.Jobs, job)
	}
}

const (
	retryFor       = 72 * time.Hour
	attemptsLogged = 20
)

// retryWaits follow the first failure, the second and so on. The last one repeats.
var retryWaits = []time.Duration{5 * time.Second, 30 * time.Second, 2 * time.Minute, 10 * time.Minute, 30 * time.Minute, time.Hour, 3 * time.Hour, 6 * time.Hour}

// record adds an attempt to the log, and decides what follows it.
func (d *Delivery) record(a Attempt) {
	d.Attempts = append(d.Attempts[max(0, len(d.Attempts)+1-attemptsLogged):], a)
	d.Status, d.NextAttemptAt = a.final, nil
	if a.final == Delivered || a.final == Skipped {
		return
	}
	d.Failures++
	if a.final == Failed || !a.At.Before(d.RetryUntil) {
		d.Status = Failed
		return
	}
	// The id adds up to an eighth, so that what failed together is not retried together.
	wait := retryWaits[min(d.Failures, len(retryWaits))-1]
	wait += wait / 2048 * time.Duration(d.ID[0])
	d.Status, d.NextAttemptAt = Pending, new(a.At.Add(min(wait, d.RetryUntil.Sub(a.At))))
}
