package tracker

// EventSet has a bit for each type of event.
type EventSet int64

func (s EventSet) any(of EventSet) bool { return s&of != 0 }

// bitOf and producerOf go by an event's name.
var (
	bitOf      = map[string]EventSet{}
	producerOf = map[string]string{}
)

func define(bit int, name, producer string) EventSet {
	bitOf[name], producerOf[name] = 1<<bit, producer
	return 1 << bit
}

// The bits are stored, so a number must never be changed or used again.
var (
	bookingRequested      = define(0, "BookingRequested", "publisher")
	cancellationRequested = define(1, "CancellationRequested", "publisher")
	fraudCheckPassed      = define(2, "FraudCheckPassed", "fraud")
	fraudCheckFailed      = define(3, "FraudCheckFailed", "fraud")
	promoReserved         = define(4, "PromoReserved", "promo")
	promoReserveFailed    = define(5, "PromoReserveFailed", "promo")
	promoCommitted        = define(6, "PromoCommitted", "promo")
	promoRolledBack       = define(7, "PromoRolledBack", "promo")
	slotReserved          = define(8, "SlotReserved", "inventory")
	slotReserveFailed     = define(9, "SlotReserveFailed", "inventory")
	slotConfirmed         = define(10, "SlotConfirmed", "inventory")
	slotReleased          = define(11, "SlotReleased", "inventory")
	bookingCreated        = define(12, "BookingCreated", "booking")
	bookingRejected       = define(13, "BookingRejected", "booking")
	bookingConfirmed      = define(14, "BookingConfirmed", "booking")
	bookingFailed         = define(15, "BookingFailed", "booking")
	bookingExpired        = define(16, "BookingExpired", "booking")
	bookingCancelled      = define(17, "BookingCancelled", "booking")
	reviewResolved        = define(18, "ReviewResolved", "booking")
	fundsHeld             = define(19, "FundsHeld", "ledger")
	fundsHoldFailed       = define(20, "FundsHoldFailed", "ledger")
	fundsCaptured         = define(21, "FundsCaptured", "ledger")
	fundsReleased         = define(22, "FundsReleased", "ledger")
	fundsRefunded         = define(23, "FundsRefunded", "ledger")
	paymentActionRequired = define(24, "PaymentActionRequired", "payment")
	paymentAuthorized     = define(25, "PaymentAuthorized", "payment")
	paymentCaptured       = define(26, "PaymentCaptured", "payment")
	paymentRefunded       = define(27, "PaymentRefunded", "payment")
	paymentCancelled      = define(28, "PaymentCancelled", "payment")
	paymentFailed         = define(29, "PaymentFailed", "payment")
	captureFailed         = define(30, "CaptureFailed", "payment")
	refundFailed          = define(31, "RefundFailed", "payment")
)

// requestedByCall is no type of event. It says that booking emitted the BookingRequested, for an HTTP call.
const requestedByCall EventSet = 1 << 62
