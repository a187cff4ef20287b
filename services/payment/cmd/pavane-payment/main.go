// Pavane-payment runs the payment service alone.
package main

import (
	"github.com/pavane-saga/pavane/saga"
	"github.com/pavane-saga/pavane/services/payment"
)

func main() { saga.MainWith(payment.New) }
