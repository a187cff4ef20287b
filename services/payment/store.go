package payment

import (
	"time"

	"github.com/google/uuid"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/saga"
)

// State is the working set.
type State struct {
	Payments map[uuid.UUID]Payment
	Jobs     []saga.Job // to start, each a Job
}

// Payment is the card payment of one booking. Amounts are in ISO 4217 minor units.
type Payment struct {
	BookingID uuid.UUID
	Status    Status
	Want      Want
	Facts     *events.Facts // never changed

	Amount, RefundDue              int64
	Authorized, Captured, Refunded int64 // what has been, whatever became of it

	IntentID, RefundID        string
	ClientSecret, RedirectURL string // while the customer must authenticate

	Sent         Operation  // recorded as attempted, and not yet answered
	SpentKeys    int        // each is a call that was answered and did not succeed
	WatchedSince *time.Time // set while the gateway may change the intent or the refund unasked

	Paused       Operation // the step that waits for an operator
	Attempt      int       // of the last CaptureFailed or RefundFailed
	events.Cause           // why it was declined, or is paused
}

// Status is how far a payment has come at the gateway.
type Status string

// The states of a Payment.
const (
	Initiated  Status = "INITIATED"
	Authorized Status = "AUTHORIZED"
	Captured   Status = "CAPTURED"
	Refunded   Status = "REFUNDED"
	Cancelled  Status = "CANCELLED"
	Failed     Status = "FAILED"
)

// Want is where a payment should end up.
type Want string

// The wants, from the earliest. The last two are final.
const (
	WantAuthorization Want = "AUTHORIZATION"
	WantCapture       Want = "CAPTURE"
	WantFee           Want = "FEE"       // capture, and then refund what is due
	WantNoCharge      Want = "NO_CHARGE" // void, or refund all if it is too late for that
)

func (w Want) undoes() bool { return w == WantFee || w == WantNoCharge }

var payments = saga.NewTable[uuid.UUID, Payment]("payments")

func load(tx *saga.Tx, batch []saga.Message) *State {
	s := &State{Payments: payments.Lock(tx, saga.BookingIDs(batch))}
	tx.Enqueue(&s.Jobs)
	return s
}
