// Pavane-notification runs the notification service alone.
package main

import (
	"github.com/pavane-saga/pavane/saga"
	"github.com/pavane-saga/pavane/services/notification"
)

func main() { saga.MainWith(notification.New) }
