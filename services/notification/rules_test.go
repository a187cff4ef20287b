package notification

import (
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/pavane-saga/pavane/events"
)

var noon = time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)

func factsIn(currency string) events.Facts {
	return events.Facts{
		Header:   events.Header{BookingID: uuid.New()},
		Request:  events.Request{UserID: "ada", SlotID: "gala", Quantity: 1, Subtotal: 1300, Currency: currency},
		Progress: events.Progress{TotalDiscount: 50},
	}
}

func TestARepeatUnderANewIDIsNotToldAgain(t *testing.T) {
	s := &State{
		Subscribers: []Subscriber{{uuid.New(), []string{"BookingConfirmed", "CaptureFailed"}}, {uuid.New(), []string{"BookingFailed"}}},
		Contacts:    map[string]Contact{"ada": {}}, Notices: map[uuid.UUID]Notices{},
	}
	facts := factsIn("EUR")
	for range 2 {
		facts.EventID = uuid.New()
		tell(s, &events.BookingConfirmed{Facts: facts}, noon)
		tell(s, &events.CaptureFailed{Facts: facts, Attempt: 2}, noon)
		tell(s, &events.CaptureFailed{Facts: facts, Attempt: 1}, noon)
	}
	ids := map[uuid.UUID]bool{}
	for _, d := range s.Deliveries {
		ids[d.ID] = true
	}
	if len(s.Deliveries) != 4 || len(ids) != 4 || len(s.Jobs) != 2 {
		t.Errorf("want three posts and a letter with ids of their own, and a job for each of two lanes; got %+v and %v", s.Deliveries, s.Jobs)
	}
}

func TestADeliveryIsRetriedForThreeDays(t *testing.T) {
	for _, id := range []uuid.UUID{uuid.Nil, uuid.Max} { // the least and the most jitter
		d := Delivery{ID: id, Status: Pending, NextAttemptAt: &noon, RetryUntil: noon.Add(retryFor)}
		for d.Status == Pending && d.Failures < 100 {
			at := *d.NextAttemptAt
			if d.record(Attempt{At: at, Error: "down"}); d.Failures == 1 && d.NextAttemptAt.Sub(at) > 6*time.Second {
				t.Errorf("the first retry waits until %s", d.NextAttemptAt)
			}
		}
		if last := d.Attempts[len(d.Attempts)-1].At; d.Status != Failed || d.Failures > attemptsLogged || last.Sub(noon) != 72*time.Hour {
			t.Errorf("%s after %d attempts, the last at %s", d.Status, d.Failures, last)
		}
		for range attemptsLogged {
			d.record(Attempt{final: Delivered})
		}
		if len(d.Attempts) != attemptsLogged {
			t.Errorf("the log has %d attempts", len(d.Attempts))
		}
	}
}

func TestLettersUseTheCurrencysDecimals(t *testing.T) {
	for currency, want := range map[string]string{"EUR": "12.50 EUR", "JPY": "1250 JPY", "KWD": "1.250 KWD", "HUF": "12.50 HUF"} {
		if text := letterOf(&events.BookingConfirmed{Facts: factsIn(currency)}); !strings.Contains(text, "Total:   "+want+"\n") {
			t.Errorf("want %s in\n%s", want, text)
		}
	}
}

func TestALetterKeepsTextOnItsLineAndFraudToItself(t *testing.T) {
	facts := factsIn("EUR")
	facts.SlotID = "gala\r\nRefund: 1\u2028"
	text := letterOf(&events.BookingFailed{Facts: facts, Cause: *events.Refuse(events.FraudBlocked, "on the blocklist")})
	if !strings.Contains(text, "gala  Refund: 1 \n") || strings.Contains(strings.ToLower(text), "block") {
		t.Error(text)
	}
}

func TestABadMailSettingIsRefusedWithoutItsPassword(t *testing.T) {
	for _, url := range []string{"http://u:secret@mail.example", "smtp://u:secret@", "smtp://u:secret%@mail.example", "smtp://u:secret@mail.example:0", "smtp://u:secret@mail.example?tls=no"} {
		if _, err := newMailer(Settings{SMTPURL: url, MailFrom: "a@shop.example"}); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: %v", url, err)
		}
	}
}
