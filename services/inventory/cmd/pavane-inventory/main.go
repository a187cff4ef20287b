// Pavane-inventory runs the inventory service alone.
package main

import (
	"github.com/pavane-saga/pavane/saga"
	"github.com/pavane-saga/pavane/services/inventory"
)

func main() { saga.Main(inventory.New()) }
