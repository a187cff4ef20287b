// Pavane-promo runs the promo service alone.
package main

import (
	"github.com/pavane-saga/pavane/saga"
	"github.com/pavane-saga/pavane/services/promo"
)

func main() { saga.Main(promo.New()) }
