# Generated from schemas/ and the services' rules by "go generate ./...". Do not edit.
asyncapi: 3.1.0
id: urn:pavane:events
info:
  title: Pavane events
  version: "1"
  description: The events of the booking saga, under the default topic prefix. Each operation is one service's.
  license: {name: Apache-2.0}
defaultContentType: application/avro
servers:
  kafka:
    host: "{broker}"
    protocol: kafka
    variables:
      broker: {description: An address in PAVANE_KAFKA_BROKERS.}
    bindings:
      kafka: {schemaRegistryVendor: confluent, schemaRegistryUrl: "https://registry.example"}
channels:
  BookingCancelled:
    address: pavane.booking-cancelled
    messages:
      BookingCancelled:
        summary: "The booking is cancelled."
        traits: [{$ref: "#/components/messageTraits/record"}]
        payload:
          schemaFormat: application/vnd.apache.avro+json;version=1.9.0
          schema: {$ref: ../schemas/booking-cancelled.avsc}
  BookingConfirmed:
    address: pavane.booking-confirmed
    messages:
      BookingConfirmed:
        summary: "The booking is confirmed. The steps after it are retried until they succeed."
        traits: [{$ref: "#/components/messageTraits/record"}]
        payload:
          schemaFormat: application/vnd.apache.avro+json;version=1.9.0
          schema: {$ref: ../schemas/booking-confirmed.avsc}
  BookingCreated:
    address: pavane.booking-created
    messages:
      BookingCreated:
        summary: "The price and the policy are agreed, so the customer can be charged."
        traits: [{$ref: "#/components/messageTraits/record"}]
        payload:
          schemaFormat: application/vnd.apache.avro+json;version=1.9.0
          schema: {$ref: ../schemas/booking-created.avsc}
  BookingExpired:
    address: pavane.booking-expired
    messages:
      BookingExpired:
        summary: "The booking was still pending at its deadline."
        traits: [{$ref: "#/components/messageTraits/record"}]
        payload:
          schemaFormat: application/vnd.apache.avro+json;version=1.9.0
          schema: {$ref: ../schemas/booking-expired.avsc}
  BookingFailed:
    address: pavane.booking-failed
    messages:
      BookingFailed:
        summary: "The booking ended without being confirmed."
        traits: [{$ref: "#/components/messageTraits/record"}]
        payload:
          schemaFormat: application/vnd.apache.avro+json;version=1.9.0
          schema: {$ref: ../schemas/booking-failed.avsc}
  BookingRejected:
    address: pavane.booking-rejected
    messages:
      BookingRejected:
        summary: "The price, the quote or the policy was refused."
        traits: [{$ref: "#/components/messageTraits/record"}]
        payload:
          schemaFormat: application/vnd.apache.avro+json;version=1.9.0
          schema: {$ref: ../schemas/booking-rejected.avsc}
  BookingRequested:
    address: pavane.booking-requested
    messages:
      BookingRequested:
        summary: "A customer wants places. Anyone may publish it to start a booking."
        traits: [{$ref: "#/components/messageTraits/record"}]
        payload:
          schemaFormat: application/vnd.apache.avro+json;version=1.9.0
          schema: {$ref: ../schemas/booking-requested.avsc}
  CancellationRequested:
    address: pavane.cancellation-requested
    messages:
      CancellationRequested:
        summary: "Someone wants a booking cancelled under its policy. Anyone may publish it."
        traits: [{$ref: "#/components/messageTraits/record"}]
        payload:
          schemaFormat: application/vnd.apache.avro+json;version=1.9.0
          schema: {$ref: ../schemas/cancellation-requested.avsc}
  CaptureFailed:
    address: pavane.capture-failed
    messages:
      CaptureFailed:
        summary: "The card could not be charged. Payment waits for an operator."
        traits: [{$ref: "#/components/messageTraits/record"}]
        payload:
          schemaFormat: application/vnd.apache.avro+json;version=1.9.0
          schema: {$ref: ../schemas/capture-failed.avsc}
  FraudCheckFailed:
    address: pavane.fraud-check-failed
    messages:
      FraudCheckFailed:
        summary: "The request is invalid or its customer is blocked."
        traits: [{$ref: "#/components/messageTraits/record"}]
        payload:
          schemaFormat: application/vnd.apache.avro+json;version=1.9.0
          schema: {$ref: ../schemas/fraud-check-failed.avsc}
  FraudCheckPassed:
    address: pavane.fraud-check-passed
    messages:
      FraudCheckPassed:
        summary: "The request makes sense and its customer may book."
        traits: [{$ref: "#/components/messageTraits/record"}]
        payload:
          schemaFormat: application/vnd.apache.avro+json;version=1.9.0
          schema: {$ref: ../schemas/fraud-check-passed.avsc}
  FundsCaptured:
    address: pavane.funds-captured
    messages:
      FundsCaptured:
        summary: "The held funds are paid to the supplier."
        traits: [{$ref: "#/components/messageTraits/record"}]
        payload:
          schemaFormat: application/vnd.apache.avro+json;version=1.9.0
          schema: {$ref: ../schemas/funds-captured.avsc}
  FundsHeld:
    address: pavane.funds-held
    messages:
      FundsHeld:
        summary: "The ledger holds the subtotal."
        traits: [{$ref: "#/components/messageTraits/record"}]
        payload:
          schemaFormat: application/vnd.apache.avro+json;version=1.9.0
          schema: {$ref: ../schemas/funds-held.avsc}
  FundsHoldFailed:
    address: pavane.funds-hold-failed
    messages:
      FundsHoldFailed:
        summary: "The wallet cannot cover the total."
        traits: [{$ref: "#/components/messageTraits/record"}]
        payload:
          schemaFormat: application/vnd.apache.avro+json;version=1.9.0
          schema: {$ref: ../schemas/funds-hold-failed.avsc}
  FundsRefunded:
    address: pavane.funds-refunded
    messages:
      FundsRefunded:
        summary: "The ledger has refunded a confirmed booking."
        traits: [{$ref: "#/components/messageTraits/record"}]
        payload:
          schemaFormat: application/vnd.apache.avro+json;version=1.9.0
          schema: {$ref: ../schemas/funds-refunded.avsc}
  FundsReleased:
    address: pavane.funds-released
    messages:
      FundsReleased:
        summary: "The ledger holds nothing for a booking that was never confirmed."
        traits: [{$ref: "#/components/messageTraits/record"}]
        payload:
          schemaFormat: application/vnd.apache.avro+json;version=1.9.0
          schema: {$ref: ../schemas/funds-released.avsc}
  PaymentActionRequired:
    address: pavane.payment-action-required
    messages:
      PaymentActionRequired:
        summary: "The customer must complete 3-D Secure."
        traits: [{$ref: "#/components/messageTraits/record"}]
        payload:
          schemaFormat: application/vnd.apache.avro+json;version=1.9.0
          schema: {$ref: ../schemas/payment-action-required.avsc}
  PaymentAuthorized:
    address: pavane.payment-authorized
    messages:
      PaymentAuthorized:
        summary: "The card is authorized for the total."
        traits: [{$ref: "#/components/messageTraits/record"}]
        payload:
          schemaFormat: application/vnd.apache.avro+json;version=1.9.0
          schema: {$ref: ../schemas/payment-authorized.avsc}
  PaymentCancelled:
    address: pavane.payment-cancelled
    messages:
      PaymentCancelled:
        summary: "The card's authorization is void, or was never made."
        traits: [{$ref: "#/components/messageTraits/record"}]
        payload:
          schemaFormat: application/vnd.apache.avro+json;version=1.9.0
          schema: {$ref: ../schemas/payment-cancelled.avsc}
  PaymentCaptured:
    address: pavane.payment-captured
    messages:
      PaymentCaptured:
        summary: "The card is charged."
        traits: [{$ref: "#/components/messageTraits/record"}]
        payload:
          schemaFormat: application/vnd.apache.avro+json;version=1.9.0
          schema: {$ref: ../schemas/payment-captured.avsc}
  PaymentFailed:
    address: pavane.payment-failed
    messages:
      PaymentFailed:
        summary: "The card could not be authorized."
        traits: [{$ref: "#/components/messageTraits/record"}]
        payload:
          schemaFormat: application/vnd.apache.avro+json;version=1.9.0
          schema: {$ref: ../schemas/payment-failed.avsc}
  PaymentRefunded:
    address: pavane.payment-refunded
    messages:
      PaymentRefunded:
        summary: "The card has got back what the cancellation grants, which may be 0."
        traits: [{$ref: "#/components/messageTraits/record"}]
        payload:
          schemaFormat: application/vnd.apache.avro+json;version=1.9.0
          schema: {$ref: ../schemas/payment-refunded.avsc}
  PromoCommitted:
    address: pavane.promo-committed
    messages:
      PromoCommitted:
        summary: "The reserved coupon uses are redeemed."
        traits: [{$ref: "#/components/messageTraits/record"}]
        payload:
          schemaFormat: application/vnd.apache.avro+json;version=1.9.0
          schema: {$ref: ../schemas/promo-committed.avsc}
  PromoReserveFailed:
    address: pavane.promo-reserve-failed
    messages:
      PromoReserveFailed:
        summary: "A coupon was refused, so none is reserved."
        traits: [{$ref: "#/components/messageTraits/record"}]
        payload:
          schemaFormat: application/vnd.apache.avro+json;version=1.9.0
          schema: {$ref: ../schemas/promo-reserve-failed.avsc}
  PromoReserved:
    address: pavane.promo-reserved
    messages:
      PromoReserved:
        summary: "The coupon uses, if any, are reserved and the total is known."
        traits: [{$ref: "#/components/messageTraits/record"}]
        payload:
          schemaFormat: application/vnd.apache.avro+json;version=1.9.0
          schema: {$ref: ../schemas/promo-reserved.avsc}
  PromoRolledBack:
    address: pavane.promo-rolled-back
    messages:
      PromoRolledBack:
        summary: "The booking has no coupon uses."
        traits: [{$ref: "#/components/messageTraits/record"}]
        payload:
          schemaFormat: application/vnd.apache.avro+json;version=1.9.0
          schema: {$ref: ../schemas/promo-rolled-back.avsc}
  RefundFailed:
    address: pavane.refund-failed
    messages:
      RefundFailed:
        summary: "The card could not be refunded. Payment waits for an operator."
        traits: [{$ref: "#/components/messageTraits/record"}]
        payload:
          schemaFormat: application/vnd.apache.avro+json;version=1.9.0
          schema: {$ref: ../schemas/refund-failed.avsc}
  ReviewResolved:
    address: pavane.review-resolved
    messages:
      ReviewResolved:
        summary: "An operator has decided about a failed capture or refund."
        traits: [{$ref: "#/components/messageTraits/record"}]
        payload:
          schemaFormat: application/vnd.apache.avro+json;version=1.9.0
          schema: {$ref: ../schemas/review-resolved.avsc}
  SlotConfirmed:
    address: pavane.slot-confirmed
    messages:
      SlotConfirmed:
        summary: "The held places are sold."
        traits: [{$ref: "#/components/messageTraits/record"}]
        payload:
          schemaFormat: application/vnd.apache.avro+json;version=1.9.0
          schema: {$ref: ../schemas/slot-confirmed.avsc}
  SlotReleased:
    address: pavane.slot-released
    messages:
      SlotReleased:
        summary: "The booking has no places."
        traits: [{$ref: "#/components/messageTraits/record"}]
        payload:
          schemaFormat: application/vnd.apache.avro+json;version=1.9.0
          schema: {$ref: ../schemas/slot-released.avsc}
  SlotReserveFailed:
    address: pavane.slot-reserve-failed
    messages:
      SlotReserveFailed:
        summary: "The places could not be held."
        traits: [{$ref: "#/components/messageTraits/record"}]
        payload:
          schemaFormat: application/vnd.apache.avro+json;version=1.9.0
          schema: {$ref: ../schemas/slot-reserve-failed.avsc}
  SlotReserved:
    address: pavane.slot-reserved
    messages:
      SlotReserved:
        summary: "The places are held."
        traits: [{$ref: "#/components/messageTraits/record"}]
        payload:
          schemaFormat: application/vnd.apache.avro+json;version=1.9.0
          schema: {$ref: ../schemas/slot-reserved.avsc}
operations:
  booking.sendBookingCancelled: {action: send, channel: {$ref: "#/channels/BookingCancelled"}}
  payment.receiveBookingCancelled: {action: receive, channel: {$ref: "#/channels/BookingCancelled"}}
  ledger.receiveBookingCancelled: {action: receive, channel: {$ref: "#/channels/BookingCancelled"}}
  notification.receiveBookingCancelled: {action: receive, channel: {$ref: "#/channels/BookingCancelled"}}
  tracker.receiveBookingCancelled: {action: receive, channel: {$ref: "#/channels/BookingCancelled"}}
  booking.sendBookingConfirmed: {action: send, channel: {$ref: "#/channels/BookingConfirmed"}}
  inventory.receiveBookingConfirmed: {action: receive, channel: {$ref: "#/channels/BookingConfirmed"}}
  payment.receiveBookingConfirmed: {action: receive, channel: {$ref: "#/channels/BookingConfirmed"}}
  ledger.receiveBookingConfirmed: {action: receive, channel: {$ref: "#/channels/BookingConfirmed"}}
  notification.receiveBookingConfirmed: {action: receive, channel: {$ref: "#/channels/BookingConfirmed"}}
  tracker.receiveBookingConfirmed: {action: receive, channel: {$ref: "#/channels/BookingConfirmed"}}
  booking.sendBookingCreated: {action: send, channel: {$ref: "#/channels/BookingCreated"}}
  payment.receiveBookingCreated: {action: receive, channel: {$ref: "#/channels/BookingCreated"}}
  ledger.receiveBookingCreated: {action: receive, channel: {$ref: "#/channels/BookingCreated"}}
  tracker.receiveBookingCreated: {action: receive, channel: {$ref: "#/channels/BookingCreated"}}
  booking.sendBookingExpired: {action: send, channel: {$ref: "#/channels/BookingExpired"}}
  inventory.receiveBookingExpired: {action: receive, channel: {$ref: "#/channels/BookingExpired"}}
  ledger.receiveBookingExpired: {action: receive, channel: {$ref: "#/channels/BookingExpired"}}
  tracker.receiveBookingExpired: {action: receive, channel: {$ref: "#/channels/BookingExpired"}}
  booking.sendBookingFailed: {action: send, channel: {$ref: "#/channels/BookingFailed"}}
  payment.receiveBookingFailed: {action: receive, channel: {$ref: "#/channels/BookingFailed"}}
  notification.receiveBookingFailed: {action: receive, channel: {$ref: "#/channels/BookingFailed"}}
  tracker.receiveBookingFailed: {action: receive, channel: {$ref: "#/channels/BookingFailed"}}
  booking.sendBookingRejected: {action: send, channel: {$ref: "#/channels/BookingRejected"}}
  inventory.receiveBookingRejected: {action: receive, channel: {$ref: "#/channels/BookingRejected"}}
  tracker.receiveBookingRejected: {action: receive, channel: {$ref: "#/channels/BookingRejected"}}
  booking.sendBookingRequested: {action: send, channel: {$ref: "#/channels/BookingRequested"}}
  publisher.sendBookingRequested: {action: send, channel: {$ref: "#/channels/BookingRequested"}}
  fraud.receiveBookingRequested: {action: receive, channel: {$ref: "#/channels/BookingRequested"}}
  booking.receiveBookingRequested: {action: receive, channel: {$ref: "#/channels/BookingRequested"}}
  tracker.receiveBookingRequested: {action: receive, channel: {$ref: "#/channels/BookingRequested"}}
  publisher.sendCancellationRequested: {action: send, channel: {$ref: "#/channels/CancellationRequested"}}
  booking.receiveCancellationRequested: {action: receive, channel: {$ref: "#/channels/CancellationRequested"}}
  tracker.receiveCancellationRequested: {action: receive, channel: {$ref: "#/channels/CancellationRequested"}}
  payment.sendCaptureFailed: {action: send, channel: {$ref: "#/channels/CaptureFailed"}}
  booking.receiveCaptureFailed: {action: receive, channel: {$ref: "#/channels/CaptureFailed"}}
  notification.receiveCaptureFailed: {action: receive, channel: {$ref: "#/channels/CaptureFailed"}}
  tracker.receiveCaptureFailed: {action: receive, channel: {$ref: "#/channels/CaptureFailed"}}
  fraud.sendFraudCheckFailed: {action: send, channel: {$ref: "#/channels/FraudCheckFailed"}}
  booking.receiveFraudCheckFailed: {action: receive, channel: {$ref: "#/channels/FraudCheckFailed"}}
  tracker.receiveFraudCheckFailed: {action: receive, channel: {$ref: "#/channels/FraudCheckFailed"}}
  fraud.sendFraudCheckPassed: {action: send, channel: {$ref: "#/channels/FraudCheckPassed"}}
  promo.receiveFraudCheckPassed: {action: receive, channel: {$ref: "#/channels/FraudCheckPassed"}}
  tracker.receiveFraudCheckPassed: {action: receive, channel: {$ref: "#/channels/FraudCheckPassed"}}
  ledger.sendFundsCaptured: {action: send, channel: {$ref: "#/channels/FundsCaptured"}}
  tracker.receiveFundsCaptured: {action: receive, channel: {$ref: "#/channels/FundsCaptured"}}
  ledger.sendFundsHeld: {action: send, channel: {$ref: "#/channels/FundsHeld"}}
  promo.receiveFundsHeld: {action: receive, channel: {$ref: "#/channels/FundsHeld"}}
  tracker.receiveFundsHeld: {action: receive, channel: {$ref: "#/channels/FundsHeld"}}
  ledger.sendFundsHoldFailed: {action: send, channel: {$ref: "#/channels/FundsHoldFailed"}}
  inventory.receiveFundsHoldFailed: {action: receive, channel: {$ref: "#/channels/FundsHoldFailed"}}
  tracker.receiveFundsHoldFailed: {action: receive, channel: {$ref: "#/channels/FundsHoldFailed"}}
  ledger.sendFundsRefunded: {action: send, channel: {$ref: "#/channels/FundsRefunded"}}
  inventory.receiveFundsRefunded: {action: receive, channel: {$ref: "#/channels/FundsRefunded"}}
  tracker.receiveFundsRefunded: {action: receive, channel: {$ref: "#/channels/FundsRefunded"}}
  ledger.sendFundsReleased: {action: send, channel: {$ref: "#/channels/FundsReleased"}}
  inventory.receiveFundsReleased: {action: receive, channel: {$ref: "#/channels/FundsReleased"}}
  tracker.receiveFundsReleased: {action: receive, channel: {$ref: "#/channels/FundsReleased"}}
  payment.sendPaymentActionRequired: {action: send, channel: {$ref: "#/channels/PaymentActionRequired"}}
  booking.receivePaymentActionRequired: {action: receive, channel: {$ref: "#/channels/PaymentActionRequired"}}
  tracker.receivePaymentActionRequired: {action: receive, channel: {$ref: "#/channels/PaymentActionRequired"}}
  payment.sendPaymentAuthorized: {action: send, channel: {$ref: "#/channels/PaymentAuthorized"}}
  ledger.receivePaymentAuthorized: {action: receive, channel: {$ref: "#/channels/PaymentAuthorized"}}
  tracker.receivePaymentAuthorized: {action: receive, channel: {$ref: "#/channels/PaymentAuthorized"}}
  payment.sendPaymentCancelled: {action: send, channel: {$ref: "#/channels/PaymentCancelled"}}
  tracker.receivePaymentCancelled: {action: receive, channel: {$ref: "#/channels/PaymentCancelled"}}
  payment.sendPaymentCaptured: {action: send, channel: {$ref: "#/channels/PaymentCaptured"}}
  tracker.receivePaymentCaptured: {action: receive, channel: {$ref: "#/channels/PaymentCaptured"}}
  payment.sendPaymentFailed: {action: send, channel: {$ref: "#/channels/PaymentFailed"}}
  inventory.receivePaymentFailed: {action: receive, channel: {$ref: "#/channels/PaymentFailed"}}
  tracker.receivePaymentFailed: {action: receive, channel: {$ref: "#/channels/PaymentFailed"}}
  payment.sendPaymentRefunded: {action: send, channel: {$ref: "#/channels/PaymentRefunded"}}
  tracker.receivePaymentRefunded: {action: receive, channel: {$ref: "#/channels/PaymentRefunded"}}
  promo.sendPromoCommitted: {action: send, channel: {$ref: "#/channels/PromoCommitted"}}
  booking.receivePromoCommitted: {action: receive, channel: {$ref: "#/channels/PromoCommitted"}}
  tracker.receivePromoCommitted: {action: receive, channel: {$ref: "#/channels/PromoCommitted"}}
  promo.sendPromoReserveFailed: {action: send, channel: {$ref: "#/channels/PromoReserveFailed"}}
  booking.receivePromoReserveFailed: {action: receive, channel: {$ref: "#/channels/PromoReserveFailed"}}
  tracker.receivePromoReserveFailed: {action: receive, channel: {$ref: "#/channels/PromoReserveFailed"}}
  promo.sendPromoReserved: {action: send, channel: {$ref: "#/channels/PromoReserved"}}
  inventory.receivePromoReserved: {action: receive, channel: {$ref: "#/channels/PromoReserved"}}
  tracker.receivePromoReserved: {action: receive, channel: {$ref: "#/channels/PromoReserved"}}
  promo.sendPromoRolledBack: {action: send, channel: {$ref: "#/channels/PromoRolledBack"}}
  booking.receivePromoRolledBack: {action: receive, channel: {$ref: "#/channels/PromoRolledBack"}}
  tracker.receivePromoRolledBack: {action: receive, channel: {$ref: "#/channels/PromoRolledBack"}}
  payment.sendRefundFailed: {action: send, channel: {$ref: "#/channels/RefundFailed"}}
  booking.receiveRefundFailed: {action: receive, channel: {$ref: "#/channels/RefundFailed"}}
  notification.receiveRefundFailed: {action: receive, channel: {$ref: "#/channels/RefundFailed"}}
  tracker.receiveRefundFailed: {action: receive, channel: {$ref: "#/channels/RefundFailed"}}
  booking.sendReviewResolved: {action: send, channel: {$ref: "#/channels/ReviewResolved"}}
  payment.receiveReviewResolved: {action: receive, channel: {$ref: "#/channels/ReviewResolved"}}
  tracker.receiveReviewResolved: {action: receive, channel: {$ref: "#/channels/ReviewResolved"}}
  inventory.sendSlotConfirmed: {action: send, channel: {$ref: "#/channels/SlotConfirmed"}}
  tracker.receiveSlotConfirmed: {action: receive, channel: {$ref: "#/channels/SlotConfirmed"}}
  inventory.sendSlotReleased: {action: send, channel: {$ref: "#/channels/SlotReleased"}}
  promo.receiveSlotReleased: {action: receive, channel: {$ref: "#/channels/SlotReleased"}}
  tracker.receiveSlotReleased: {action: receive, channel: {$ref: "#/channels/SlotReleased"}}
  inventory.sendSlotReserveFailed: {action: send, channel: {$ref: "#/channels/SlotReserveFailed"}}
  promo.receiveSlotReserveFailed: {action: receive, channel: {$ref: "#/channels/SlotReserveFailed"}}
  tracker.receiveSlotReserveFailed: {action: receive, channel: {$ref: "#/channels/SlotReserveFailed"}}
  inventory.sendSlotReserved: {action: send, channel: {$ref: "#/channels/SlotReserved"}}
  booking.receiveSlotReserved: {action: receive, channel: {$ref: "#/channels/SlotReserved"}}
  tracker.receiveSlotReserved: {action: receive, channel: {$ref: "#/channels/SlotReserved"}}
components:
  messageTraits:
    record:
      headers:
        type: object
        description: Services write these. A consumer requires none.
        properties:
          ce_specversion: {type: string, const: "1.0"}
          ce_id: {type: string, description: The eventId.}
          ce_type: {type: string, description: The event's name.}
          ce_source: {type: string, description: /pavane/ and the producing service.}
          ce_causationid: {type: string, description: The eventId that the service was answering.}
          content-type: {type: string, const: application/avro}
          traceparent: {type: string, description: W3C trace context.}
      bindings:
        kafka:
          key: {type: string, format: uuid, description: The bookingId.}
          schemaIdLocation: payload
          schemaIdPayloadEncoding: confluent
          schemaLookupStrategy: TopicNameStrategy
