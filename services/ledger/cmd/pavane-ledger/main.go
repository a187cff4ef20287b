// Pavane-ledger runs the ledger service alone.
package main

import (
	"github.com/pavane-saga/pavane/saga"
	"github.com/pavane-saga/pavane/services/ledger"
)

func main() { saga.Main(ledger.New()) }
