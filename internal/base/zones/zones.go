// Package zones loads each IANA time zone once.
package zones

import (
	"sync"
	"time"
	_ "time/tzdata" // an image may have no zone files
)

var loaded sync.Map // of *time.Location, by name

// Load is time.LoadLocation, which would read and parse the zone's file every time.
func Load(name string) (*time.Location, error) {
	if zone, found := loaded.Load(name); found {
		return zone.(*time.Location), nil
	}
	zone, err := time.LoadLocation(name)
	if err == nil {
		loaded.Store(name, zone)
	}
	return zone, err
}
