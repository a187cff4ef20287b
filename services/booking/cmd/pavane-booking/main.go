// Pavane-booking runs the booking service alone.
package main

import (
	"github.com/pavane-saga/pavane/saga"
	"github.com/pavane-saga/pavane/services/booking"
)

func main() { saga.MainWith(booking.New) }
