// Pavane-fraud runs the fraud service alone.
package main

import (
	"github.com/pavane-saga/pavane/saga"
	"github.com/pavane-saga/pavane/services/fraud"
)

func main() { saga.MainWith(fraud.New) }
