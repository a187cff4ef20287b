package main

import (
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/pavane-saga/pavane/bench/load"
	"github.com/pavane-saga/pavane/bench/peers"
)

type compareCommand struct {
	rigFlags
	Rounds   int `default:"3" help:"How often each contender runs. The table has the medians."`
	Bookings int `default:"60000" help:"Bookings in each of Pavane's runs. The peers make fewer."`
}

// samples are the figures of each round, by measure and contender.
type samples map[[2]string][]float64

func (s samples) add(measure, contender string, x float64) {
	log.Printf("%s, %s: %s", contender, measure, figure(x))
	s[[2]string{measure, contender}] = append(s[[2]string{measure, contender}], x)
}

// median is 0 where nothing was measured.
func (s samples) median(measure, contender string) float64 {
	sorted := slices.Sorted(slices.Values(s[[2]string{measure, contender}]))
	if len(sorted) == 0 {
		return 0
	}
	return sorted[len(sorted)/2]
}

const (
	pavane = "pavane"

	spread         = "Published, spread (bookings/s)"
	hot            = "Published, one hot slot (bookings/s)"
	randomIDs      = "Published, spread, random ids (bookings/s)"
	soldOut        = "Published, hot, 90% sold out (bookings/s)"
	overHTTP       = "POST /bookings, waiting (bookings/s)"
	loadedP99      = "p99, Pavane at 5 times DBOS's top rate, peers at their own (ms)"
	aloneHTTP      = "One at a time, POST /bookings, p50 (ms)"
	alonePublished = "One at a time, published, p50 (ms)"
)

func (c *compareCommand) Run(ctx context.Context) error {
	s := samples{}
	err := c.with(ctx, func(r *rig) error {
		contenders, err := peers.New(ctx, r.Infra)
		for round := 0; round < c.Rounds && err == nil; round++ {
			if err = c.runPeers(ctx, contenders, s); err == nil {
				err = r.deploy(ctx, 1, func(d deployment) error { return c.runPavane(ctx, d, s) })
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	header("Measure", "Pavane", "DBOS", "Plain SQL", "Pavane / DBOS")
	for _, m := range []struct{ ours, theirs string }{
		{spread, spread}, {hot, hot}, {randomIDs, spread}, {soldOut, hot}, {overHTTP, spread},
		{loadedP99, loadedP99}, {aloneHTTP, aloneHTTP}, {alonePublished, aloneHTTP},
	} {
		ours, dbos := s.median(m.ours, pavane), s.median(m.theirs, peers.DBOS)
		row(m.ours, figure(ours), figure(dbos), figure(s.median(m.theirs, peers.PlainSQL)), fmt.Sprintf("%.1f", ours/dbos))
	}
	return nil
}

// runPeers gives each peer the concurrency at which it is fastest in this round.
func (c *compareCommand) runPeers(ctx context.Context, contenders *peers.Peers, s samples) error {
	for name, bookings := range map[string]int{peers.DBOS: c.Bookings / 30, peers.PlainSQL: c.Bookings / 12} {
		var result peers.Result
		var best int
		for _, inFlight := range []int{8, 16, 32} {
			tried, err := contenders.Run(ctx, name, bookings, inFlight, false)
			if err != nil {
				return err
			}
			if tried.Rate > result.Rate {
				result, best = tried, inFlight
			}
		}
		s.add(spread, name, result.Rate)
		s.add(loadedP99, name, result.P99)
		result, err := contenders.Run(ctx, name, bookings, best, true)
		if err != nil {
			return err
		}
		s.add(hot, name, result.Rate)
		if result, err = contenders.Run(ctx, name, c.Bookings/180, 1, false); err != nil {
			return err
		}
		s.add(aloneHTTP, name, result.P50)
	}
	return nil
}

func (c *compareCommand) runPavane(ctx context.Context, d deployment, s samples) error {
	n, scarce := c.Bookings, d.Name+"scarce"
	if err := d.PutSlot(ctx, scarce, scarce, int64(n/10)); err != nil {
		return err
	}
	rate := func(r load.Result) float64 { return r.Rate }
	p50 := func(r load.Result) float64 { return r.P50 }
	for _, run := range []struct {
		measure string
		plan    load.Plan
		read    func(load.Result) float64
	}{
		// Latency comes first, before there is anything to vacuum. The peers too start from empty tables.
		{aloneHTTP, load.Plan{Bookings: n / 180, InFlight: 1, Pick: d.Spread, HTTP: true}, p50},
		{alonePublished, load.Plan{Bookings: n / 180, InFlight: 1, Pick: d.Spread}, p50},
		{loadedP99, load.Plan{Bookings: n / 3, Rate: 5 * s.median(spread, peers.DBOS), Pick: d.Spread}, func(r load.Result) float64 { return r.P99 }},
		{spread, load.Plan{Bookings: n, InFlight: saturating, Pick: d.Spread}, rate},
		{hot, load.Plan{Bookings: n, InFlight: saturating, Pick: d.Hot(d.Slot(0))}, rate},
		{soldOut, load.Plan{Bookings: n, InFlight: saturating, Pick: d.Hot(scarce), Failures: n - n/10}, rate},
		{randomIDs, load.Plan{Bookings: n, InFlight: saturating, Pick: d.Spread, RandomIDs: true}, rate},
		{overHTTP, load.Plan{Bookings: n / 3, InFlight: callers, Pick: d.Spread, HTTP: true}, rate},
	} {
		result, err := d.Run(ctx, run.plan)
		if err != nil {
			return fmt.Errorf("%s: %w", run.measure, err)
		}
		s.add(run.measure, pavane, run.read(result))
	}
	return nil
}
