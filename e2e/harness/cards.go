package harness

import (
	"slices"

	"github.com/google/uuid"

	"github.com/pavane-saga/pavane/internal/embedded/gateway"
	"github.com/pavane-saga/pavane/services/payment"
)

// Payment reads a booking's card payment.
func (s Shop) Payment(id uuid.UUID) payment.PaymentView {
	s.T.Helper()
	return Read[payment.PaymentView](s, "/payments/"+id.String())
}

// Intents returns what the gateway has for a booking. A 500 can leave more than one, but only one is ever confirmed.
func (s *System) Intents(id uuid.UUID) []gateway.Book {
	return slices.DeleteFunc(s.Gateway.Books(), func(b gateway.Book) bool { return b.Metadata[payment.BookingTag] != id.String() })
}
