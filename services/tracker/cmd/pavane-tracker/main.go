// Pavane-tracker runs the tracker service alone.
package main

import (
	"github.com/pavane-saga/pavane/saga"
	"github.com/pavane-saga/pavane/services/tracker"
)

func main() { saga.MainWith(tracker.New) }
