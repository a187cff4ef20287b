package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pavane-saga/pavane/bench/load"
	"github.com/pavane-saga/pavane/e2e/harness"
)

type scaleCommand struct {
	rigFlags
	Bookings int `default:"60000" help:"Bookings in each run."`
}

func (c *scaleCommand) Run(ctx context.Context) error {
	return c.with(ctx, func(r *rig) error {
		var cost usage
		header("Replicas", "Spread (bookings/s)", "Hot (bookings/s)", "Deadlocks", "Each inventory replica's share of its CPU")
		for _, replicas := range []int{1, 2, 4} {
			err := r.deploy(ctx, replicas, func(d deployment) error {
				spreadRate, spreadUsage, err := c.measure(ctx, r, d, d.Spread)
				if err != nil {
					return err
				}
				hotRate, hotUsage, err := c.measure(ctx, r, d, d.Hot(d.Slot(0)))
				var shares []string
				for _, p := range d.Processes("inventory") {
					shares = append(shares, fmt.Sprintf("%.0f%%", 100*spreadUsage.replicaCPU[p.PID()]/spreadUsage.cpu["inventory"]))
				}
				row(fmt.Sprint(replicas), figure(spreadRate), figure(hotRate), fmt.Sprint(spreadUsage.deadlocks+hotUsage.deadlocks), strings.Join(shares, ", "))
				if replicas == 1 {
					cost = spreadUsage
				}
				return err
			})
			if err != nil {
				return err
			}
		}
		c.printCost(cost)
		return c.distantDatabase(ctx, r)
	})
}

func (c *scaleCommand) measure(ctx context.Context, r *rig, d deployment, pick load.Pick) (float64, usage, error) {
	var result load.Result
	used, err := r.during(ctx, d, func() (err error) {
		result, err = d.Run(ctx, load.Plan{Bookings: c.Bookings, InFlight: saturating, Pick: pick})
		return err
	})
	return result.Rate, used, err
}

func (c *scaleCommand) printCost(u usage) {
	n := float64(c.Bookings)
	header("For each booking", "Used")
	for _, name := range slices.Sorted(maps.Keys(u.cpu)) {
		used := figure(u.cpu[name] * 1e6 / n)
		if seconds, ok := u.databaseCPU[name]; ok {
			used += ", and " + figure(seconds*1e6/n) + " of PostgreSQL's"
		}
		row("CPU of "+name+" (µs)", used)
	}
	row("Write-ahead log (bytes)", figure(u.wal/n))
	row("Tables and indexes (bytes)", figure(u.disk/n))
	row("Kafka's log, one copy (bytes)", figure(u.topics/n))
}

// distantDatabase runs both rows through the same proxies, so that they differ only by the delay.
func (c *scaleCommand) distantDatabase(ctx context.Context, r *rig) error {
	var links []*harness.Link
	link := func(s *harness.System) (err error) {
		links, err = s.LinkDatabases()
		return err
	}
	return r.deployAfter(ctx, 1, link, func(d deployment) error {
		header("Added to each round trip to PostgreSQL", "Spread (bookings/s)", "Hot (bookings/s)")
		for _, delay := range []time.Duration{0, 2 * time.Millisecond} {
			for _, l := range links {
				l.Lengthen(delay / 2)
			}
			spreadRate, _, err := c.measure(ctx, r, d, d.Spread)
			if err != nil {
				return err
			}
			hotRate, _, err := c.measure(ctx, r, d, d.Hot(d.Slot(0)))
			if err != nil {
				return err
			}
			row(delay.String(), figure(spreadRate), figure(hotRate))
		}
		return nil
	})
}
