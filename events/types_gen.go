// Code generated from schemas/*.avsc by tools/genevents. DO NOT EDIT.

package events

import (
	"time"

	"github.com/google/uuid"

	"github.com/pavane-saga/pavane/schemas"
)

// All lists the type of every event that Pavane defines.
var All = []*Type{
	typeBookingCancelled,
	typeBookingConfirmed,
	typeBookingCreated,
	typeBookingExpired,
	typeBookingFailed,
	typeBookingRejected,
	typeBookingRequested,
	typeCancellationRequested,
	typeCaptureFailed,
	typeFraudCheckFailed,
	typeFraudCheckPassed,
	typeFundsCaptured,
	typeFundsHeld,
	typeFundsHoldFailed,
	typeFundsRefunded,
	typeFundsReleased,
	typePaymentActionRequired,
	typePaymentAuthorized,
	typePaymentCancelled,
	typePaymentCaptured,
	typePaymentFailed,
	typePaymentRefunded,
	typePromoCommitted,
	typePromoReserveFailed,
	typePromoReserved,
	typePromoRolledBack,
	typeRefundFailed,
	typeReviewResolved,
	typeSlotConfirmed,
	typeSlotReleased,
	typeSlotReserveFailed,
	typeSlotReserved,
}

// Request is what the customer asked for.
type Request struct {
	// The customer, up to 200 bytes.
	UserID string `avro:"userId" json:"userId"`
	// What is booked, up to 200 bytes.
	SlotID string `avro:"slotId" json:"slotId"`
	// Places wanted, 1 to 10,000.
	Quantity int `avro:"quantity" json:"quantity"`
	// Price before coupons, in minor units. It must equal the quote or the current offer.
	Subtotal int64 `avro:"subtotal" json:"subtotal"`
	// ISO 4217 code in capitals.
	Currency string `avro:"currency" json:"currency"`
	// Up to 20 codes, reserved all or none.
	CouponCodes []string `avro:"couponCodes" json:"couponCodes"`
	// The quote that fixed the price, if any.
	QuoteID *uuid.UUID `avro:"quoteId" json:"quoteId"`
	// A Stripe payment method, or null to pay from the wallet.
	PaymentMethod *string `avro:"paymentMethod" json:"paymentMethod"`
	// Up to 4 KiB of the publisher's own, passed on by every service.
	Metadata map[string]string `avro:"metadata" json:"metadata"`
}

// Progress is what the steps so far have found. A field is zero until its step has run.
type Progress struct {
	// Fraud's score, from 0 (safe) to 100.
	Score int `avro:"score" json:"score"`
	// Promo's record of the reserved coupon uses.
	BatchID *uuid.UUID `avro:"batchId" json:"batchId"`
	// What the coupons take off, in minor units.
	TotalDiscount int64 `avro:"totalDiscount" json:"totalDiscount"`
	// What the customer pays, in minor units.
	DiscountedSubtotal int64 `avro:"discountedSubtotal" json:"discountedSubtotal"`
	// Inventory's record of the places.
	ReservationID *uuid.UUID `avro:"reservationId" json:"reservationId"`
	// Who is paid for the slot.
	SupplierID string `avro:"supplierId" json:"supplierId"`
	// When the slot starts.
	StartsAt *time.Time `avro:"startsAt" json:"startsAt"`
	// The ledger's record of the held funds.
	HoldID *uuid.UUID `avro:"holdId" json:"holdId"`
}

// Cause is why a booking is being undone.
type Cause struct {
	// A code such as SOLD_OUT. New codes may appear.
	Reason string `avro:"reason" json:"reason"`
	// The reason in words, for people.
	Detail string `avro:"detail" json:"detail"`
}

// BookingCancelled: The booking is cancelled.
type BookingCancelled struct {
	Facts
	Cause
	// BookingCreated had been emitted, so a card payment may exist.
	Created bool `avro:"created" json:"created"`
	// The booking had been confirmed.
	WasConfirmed bool `avro:"wasConfirmed" json:"wasConfirmed"`
	// The share of the total that is refunded, 0 to 100.
	RefundPercent int `avro:"refundPercent" json:"refundPercent"`
	// What goes back to the customer, in minor units.
	Refund int64 `avro:"refund" json:"refund"`
	// The coupons stay used: the booking was confirmed and its refund is under 100%.
	KeepCoupons bool `avro:"keepCoupons" json:"keepCoupons"`
}

var typeBookingCancelled = Define[BookingCancelled](schemas.Text("booking-cancelled.avsc"))

// Type implements Event.
func (*BookingCancelled) Type() *Type { return typeBookingCancelled }

// BookingConfirmed: The booking is confirmed. The steps after it are retried until they succeed.
type BookingConfirmed struct {
	Facts
}

var typeBookingConfirmed = Define[BookingConfirmed](schemas.Text("booking-confirmed.avsc"))

// Type implements Event.
func (*BookingConfirmed) Type() *Type { return typeBookingConfirmed }

// BookingCreated: The price and the policy are agreed, so the customer can be charged.
type BookingCreated struct {
	Facts
}

var typeBookingCreated = Define[BookingCreated](schemas.Text("booking-created.avsc"))

// Type implements Event.
func (*BookingCreated) Type() *Type { return typeBookingCreated }

// BookingExpired: The booking was still pending at its deadline.
type BookingExpired struct {
	Facts
	Cause
}

var typeBookingExpired = Define[BookingExpired](schemas.Text("booking-expired.avsc"))

// Type implements Event.
func (*BookingExpired) Type() *Type { return typeBookingExpired }

// BookingFailed: The booking ended without being confirmed.
type BookingFailed struct {
	Facts
	Cause
	// BookingCreated had been emitted, so a card payment may exist.
	Created bool `avro:"created" json:"created"`
}

var typeBookingFailed = Define[BookingFailed](schemas.Text("booking-failed.avsc"))

// Type implements Event.
func (*BookingFailed) Type() *Type { return typeBookingFailed }

// BookingRejected: The price, the quote or the policy was refused.
type BookingRejected struct {
	Facts
	Cause
}

var typeBookingRejected = Define[BookingRejected](schemas.Text("booking-rejected.avsc"))

// Type implements Event.
func (*BookingRejected) Type() *Type { return typeBookingRejected }

// BookingRequested: A customer wants places. Anyone may publish it to start a booking.
type BookingRequested struct {
	Facts
}

var typeBookingRequested = Define[BookingRequested](schemas.Text("booking-requested.avsc"))

// Type implements Event.
func (*BookingRequested) Type() *Type { return typeBookingRequested }

// CancellationRequested: Someone wants a booking cancelled under its policy. Anyone may publish it.
type CancellationRequested struct {
	Header
	// Why, in the publisher's words. The first 200 bytes are kept.
	Reason string `avro:"reason" json:"reason"`
}

var typeCancellationRequested = Define[CancellationRequested](schemas.Text("cancellation-requested.avsc"))

// Type implements Event.
func (*CancellationRequested) Type() *Type { return typeCancellationRequested }

// CaptureFailed: The card could not be charged. Payment waits for an operator.
type CaptureFailed struct {
	Facts
	Cause
	// The gateway's id for the payment; empty if it was never called.
	PaymentID string `avro:"paymentId" json:"paymentId"`
	// Rises with each failure of this booking's payment, from 1.
	Attempt int `avro:"attempt" json:"attempt"`
}

var typeCaptureFailed = Define[CaptureFailed](schemas.Text("capture-failed.avsc"))

// Type implements Event.
func (*CaptureFailed) Type() *Type { return typeCaptureFailed }

// FraudCheckFailed: The request is invalid or its customer is blocked.
type FraudCheckFailed struct {
	Facts
	Cause
}

var typeFraudCheckFailed = Define[FraudCheckFailed](schemas.Text("fraud-check-failed.avsc"))

// Type implements Event.
func (*FraudCheckFailed) Type() *Type { return typeFraudCheckFailed }

// FraudCheckPassed: The request makes sense and its customer may book.
type FraudCheckPassed struct {
	Facts
}

var typeFraudCheckPassed = Define[FraudCheckPassed](schemas.Text("fraud-check-passed.avsc"))

// Type implements Event.
func (*FraudCheckPassed) Type() *Type { return typeFraudCheckPassed }

// FundsCaptured: The held funds are paid to the supplier.
type FundsCaptured struct {
	Facts
}

var typeFundsCaptured = Define[FundsCaptured](schemas.Text("funds-captured.avsc"))

// Type implements Event.
func (*FundsCaptured) Type() *Type { return typeFundsCaptured }

// FundsHeld: The ledger holds the subtotal.
type FundsHeld struct {
	Facts
}

var typeFundsHeld = Define[FundsHeld](schemas.Text("funds-held.avsc"))

// Type implements Event.
func (*FundsHeld) Type() *Type { return typeFundsHeld }

// FundsHoldFailed: The wallet cannot cover the total.
type FundsHoldFailed struct {
	Facts
	Cause
}

var typeFundsHoldFailed = Define[FundsHoldFailed](schemas.Text("funds-hold-failed.avsc"))

// Type implements Event.
func (*FundsHoldFailed) Type() *Type { return typeFundsHoldFailed }

// FundsRefunded: The ledger has refunded a confirmed booking.
type FundsRefunded struct {
	Facts
	Cause
	// What goes back to the customer, in minor units.
	Refund int64 `avro:"refund" json:"refund"`
	// The coupons stay used: the booking was confirmed and its refund is under 100%.
	KeepCoupons bool `avro:"keepCoupons" json:"keepCoupons"`
}

var typeFundsRefunded = Define[FundsRefunded](schemas.Text("funds-refunded.avsc"))

// Type implements Event.
func (*FundsRefunded) Type() *Type { return typeFundsRefunded }

// FundsReleased: The ledger holds nothing for a booking that was never confirmed.
type FundsReleased struct {
	Facts
	Cause
}

var typeFundsReleased = Define[FundsReleased](schemas.Text("funds-released.avsc"))

// Type implements Event.
func (*FundsReleased) Type() *Type { return typeFundsReleased }

// PaymentActionRequired: The customer must complete 3-D Secure.
type PaymentActionRequired struct {
	Facts
	// The gateway's id for the payment; empty if it was never called.
	PaymentID string `avro:"paymentId" json:"paymentId"`
}

var typePaymentActionRequired = Define[PaymentActionRequired](schemas.Text("payment-action-required.avsc"))

// Type implements Event.
func (*PaymentActionRequired) Type() *Type { return typePaymentActionRequired }

// PaymentAuthorized: The card is authorized for the total.
type PaymentAuthorized struct {
	Facts
	// The gateway's id for the payment; empty if it was never called.
	PaymentID string `avro:"paymentId" json:"paymentId"`
}

var typePaymentAuthorized = Define[PaymentAuthorized](schemas.Text("payment-authorized.avsc"))

// Type implements Event.
func (*PaymentAuthorized) Type() *Type { return typePaymentAuthorized }

// PaymentCancelled: The card's authorization is void, or was never made.
type PaymentCancelled struct {
	Facts
	// The gateway's id for the payment; empty if it was never called.
	PaymentID string `avro:"paymentId" json:"paymentId"`
}

var typePaymentCancelled = Define[PaymentCancelled](schemas.Text("payment-cancelled.avsc"))

// Type implements Event.
func (*PaymentCancelled) Type() *Type { return typePaymentCancelled }

// PaymentCaptured: The card is charged.
type PaymentCaptured struct {
	Facts
	// The gateway's id for the payment; empty if it was never called.
	PaymentID string `avro:"paymentId" json:"paymentId"`
}

var typePaymentCaptured = Define[PaymentCaptured](schemas.Text("payment-captured.avsc"))

// Type implements Event.
func (*PaymentCaptured) Type() *Type { return typePaymentCaptured }

// PaymentFailed: The card could not be authorized.
type PaymentFailed struct {
	Facts
	Cause
	// The gateway's id for the payment; empty if it was never called.
	PaymentID string `avro:"paymentId" json:"paymentId"`
}

var typePaymentFailed = Define[PaymentFailed](schemas.Text("payment-failed.avsc"))

// Type implements Event.
func (*PaymentFailed) Type() *Type { return typePaymentFailed }

// PaymentRefunded: The card has got back what the cancellation grants, which may be 0.
type PaymentRefunded struct {
	Facts
	// The gateway's id for the payment; empty if it was never called.
	PaymentID string `avro:"paymentId" json:"paymentId"`
	// What goes back to the customer, in minor units.
	Refund int64 `avro:"refund" json:"refund"`
	// The attempt of the last CaptureFailed or RefundFailed before it, or 0.
	Attempt int `avro:"attempt" json:"attempt"`
}

var typePaymentRefunded = Define[PaymentRefunded](schemas.Text("payment-refunded.avsc"))

// Type implements Event.
func (*PaymentRefunded) Type() *Type { return typePaymentRefunded }

// PromoCommitted: The reserved coupon uses are redeemed.
type PromoCommitted struct {
	Facts
}

var typePromoCommitted = Define[PromoCommitted](schemas.Text("promo-committed.avsc"))

// Type implements Event.
func (*PromoCommitted) Type() *Type { return typePromoCommitted }

// PromoReserveFailed: A coupon was refused, so none is reserved.
type PromoReserveFailed struct {
	Facts
	Cause
}

var typePromoReserveFailed = Define[PromoReserveFailed](schemas.Text("promo-reserve-failed.avsc"))

// Type implements Event.
func (*PromoReserveFailed) Type() *Type { return typePromoReserveFailed }

// PromoReserved: The coupon uses, if any, are reserved and the total is known.
type PromoReserved struct {
	Facts
}

var typePromoReserved = Define[PromoReserved](schemas.Text("promo-reserved.avsc"))

// Type implements Event.
func (*PromoReserved) Type() *Type { return typePromoReserved }

// PromoRolledBack: The booking has no coupon uses.
type PromoRolledBack struct {
	Facts
	Cause
}

var typePromoRolledBack = Define[PromoRolledBack](schemas.Text("promo-rolled-back.avsc"))

// Type implements Event.
func (*PromoRolledBack) Type() *Type { return typePromoRolledBack }

// RefundFailed: The card could not be refunded. Payment waits for an operator.
type RefundFailed struct {
	Facts
	Cause
	// The gateway's id for the payment; empty if it was never called.
	PaymentID string `avro:"paymentId" json:"paymentId"`
	// Rises with each failure of this booking's payment, from 1.
	Attempt int `avro:"attempt" json:"attempt"`
}

var typeRefundFailed = Define[RefundFailed](schemas.Text("refund-failed.avsc"))

// Type implements Event.
func (*RefundFailed) Type() *Type { return typeRefundFailed }

// ReviewResolved: An operator has decided about a failed capture or refund.
type ReviewResolved struct {
	Facts
	// The failure that this answers.
	Attempt int `avro:"attempt" json:"attempt"`
	// retry, or settled if the step was done by hand.
	Action string `avro:"action" json:"action"`
	// Why, in the operator's words.
	Note string `avro:"note" json:"note"`
}

var typeReviewResolved = Define[ReviewResolved](schemas.Text("review-resolved.avsc"))

// Type implements Event.
func (*ReviewResolved) Type() *Type { return typeReviewResolved }

// SlotConfirmed: The held places are sold.
type SlotConfirmed struct {
	Facts
}

var typeSlotConfirmed = Define[SlotConfirmed](schemas.Text("slot-confirmed.avsc"))

// Type implements Event.
func (*SlotConfirmed) Type() *Type { return typeSlotConfirmed }

// SlotReleased: The booking has no places.
type SlotReleased struct {
	Facts
	Cause
	// The coupons stay used: the booking was confirmed and its refund is under 100%.
	KeepCoupons bool `avro:"keepCoupons" json:"keepCoupons"`
}

var typeSlotReleased = Define[SlotReleased](schemas.Text("slot-released.avsc"))

// Type implements Event.
func (*SlotReleased) Type() *Type { return typeSlotReleased }

// SlotReserveFailed: The places could not be held.
type SlotReserveFailed struct {
	Facts
	Cause
}

var typeSlotReserveFailed = Define[SlotReserveFailed](schemas.Text("slot-reserve-failed.avsc"))

// Type implements Event.
func (*SlotReserveFailed) Type() *Type { return typeSlotReserveFailed }

// SlotReserved: The places are held.
type SlotReserved struct {
	Facts
}

var typeSlotReserved = Define[SlotReserved](schemas.Text("slot-reserved.avsc"))

// Type implements Event.
func (*SlotReserved) Type() *Type { return typeSlotReserved }
