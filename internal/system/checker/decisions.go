package checker

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/services/booking"
)

var nextStatuses = map[booking.Status][]booking.Status{
	"":                {booking.Noted, booking.Pending, booking.Failed},
	booking.Noted:     {booking.Pending, booking.Failed, booking.Cancelled},
	booking.Pending:   {booking.Confirmed, booking.Failed, booking.Cancelled},
	booking.Confirmed: {booking.Cancelled},
}

// checkDecisions looks at what one message did to booking's rows.
func checkDecisions(before, after *booking.State, m *message) (err error) {
	for id, is := range after.Bookings {
		err = cmp.Or(err, checkChange(before.Bookings[id], is))
	}
	for id, quote := range before.Quotes {
		if holder := quote.BookingID; holder != nil && after.Quotes[id].BookingID == nil && after.Bookings[*holder].EndedAt == nil {
			err = cmp.Or(err, errors.New("a quote is taken from a booking that has not ended"))
		}
	}
	id := m.Head().BookingID
	was, is := before.Bookings[id], after.Bookings[id]
	return cmp.Or(err, checkObeyed(was, is, m), exchange{was, is, m}.checkAnswer(), exchange{was, is, m}.checkPreview())
}

func isWaiting(wish booking.Wish) bool { return wish.Payment != nil }

func checkChange(was, is booking.Booking) error {
	switch {
	case is.Status != was.Status && !slices.Contains(nextStatuses[was.Status], is.Status):
		return fmt.Errorf("a booking goes from %q to %q", was.Status, is.Status)
	case was.Status == booking.Noted && was.Reason == "" && is.Status != booking.Cancelled && Describe(is.Cause) != Describe(was.Cause):
		return errors.New("a cancellation that came first is forgotten")
	case is.Status != booking.Cancelled && (len(is.Gates) < len(was.Gates) || !slices.Equal(is.Gates[:len(was.Gates)], was.Gates)):
		return errors.New("a gate's first answer does not stand")
	case was.Status == booking.Pending && was.Stage() == booking.Paused && is.ExpiresAt.Before(was.ExpiresAt):
		return errors.New("a hold is shortened")
	case was.Status == booking.Failed && Describe(was.Cause) != Describe(is.Cause):
		return errors.New("a failed booking gets another reason")
	case is.Status == "":
		return errors.New("a row is stored for a booking that nobody has named")
	case was.Status == booking.Pending && is.ActionRequired && !was.ActionRequired && (is.Stage() != booking.Paying || slices.ContainsFunc(is.Wishes, isWaiting)):
		return errors.New("the customer is asked to authenticate a payment that is closed or abandoned")
	case is.ConfirmedAt == nil && (is.Card != nil || is.Refund != 0), is.Card != nil && *is.Card == booking.Card{}:
		return errors.New("a booking has a record of a card that there is nothing to say of")
	case was.ConfirmedAt == nil:
		return nil
	}
	for i, review := range was.Reviews {
		if review.Action != "" && is.Reviews[i].Action != review.Action {
			return errors.New("a review's decision does not stand")
		}
	}
	if refunded := is.Refund == is.Total() && is.Total() > 0; is.Status == booking.Cancelled && is.Total() > 0 && refunded != (is.RefundPercent == 100) {
		return fmt.Errorf("a refund of %d of %d is shown as %d%%", is.Refund, is.Total(), is.RefundPercent)
	}
	for i, item := range is.Order() {
		if earlier := was.Order()[i]; item.Cancelled < earlier.Cancelled || item.Refund < earlier.Refund || item.DiscountRefund < earlier.DiscountRefund ||
			item.Cancelled > item.Quantity || item.Refund > item.Total() || item.DiscountRefund > item.Discount {
			return fmt.Errorf("an item goes from %+v to %+v", earlier, item)
		}
	}
	return nil
}

func checkObeyed(was, is booking.Booking, m *message) error {
	live, obeyed := is.Status == booking.Pending || is.Status == booking.Confirmed, true
	switch asked := m.Message.(type) {
	case *booking.Cancel:
		obeyed = !live || len(asked.Items) > 0 || asked.ExpectedRefund != nil || asked.Customer != "" && asked.Customer != is.UserID
	case *events.CancellationRequested:
		obeyed = !live && is.Status != "" && (is.Status != booking.Noted || is.Reason == "")
	case *events.BookingRequested:
		obeyed = is.Status != "" && is.Status != booking.Noted // or it would have no deadline
	case *events.SlotReserved:
		waited := was.Status == booking.Pending && was.Stage() == booking.InLine
		if hold := is.Hold; is.Stage() == booking.Paused && was.Stage() != booking.Paused && hold.Seconds > 0 {
			asked := m.at.Add(time.Duration(hold.Seconds) * time.Second)
			obeyed = is.ExpiresAt.Equal(asked) || hold.ByCustomer && !waited && is.ExpiresAt.Before(asked)
		}
	case *events.PaymentActionRequired:
		if is.ActionRequired && !was.ActionRequired && is.Hold != nil && is.Hold.PaymentNumber != asked.PaymentNumber {
			return errors.New("the customer is asked to authenticate a payment for an earlier one's sake")
		}
	case *booking.Expire:
		overdue := was.Status == booking.Pending && !m.at.Before(was.ExpiresAt)
		obeyed = overdue == (is.Status != was.Status)
	}
	if !obeyed {
		return fmt.Errorf("%s leaves a booking %q", m, is.Status)
	}
	return nil
}
