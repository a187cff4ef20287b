// Command chaos runs a mixed load through Pavane on three Apache Kafka brokers while it breaks
// things, and then checks that every promise was kept. Everything that it touches it has started
// itself, on loopback.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"github.com/pavane-saga/pavane/internal/system/audit"
)

type settings struct {
	Seed        uint64        `default:"1" help:"Chooses the bookings, the faults and their order."`
	Bookings    int           `default:"200000" help:"How many bookings to make."`
	Faults      int           `default:"200" help:"How many faults to inject."`
	Losses      int           `help:"How many times, beside those faults, a database goes back in time. It needs PostgreSQL's client programs."`
	Embedded    bool          `help:"Use the embedded broker, which needs no Java, and leave out the faults of brokers."`
	Interval    time.Duration `default:"2s" help:"The least time from one fault's start to the next."`
	MaxFailover time.Duration `default:"15s" help:"Fail if bookings take longer to finish after replicas are killed. 0 only reports it."`
	MaxSettle   time.Duration `default:"60s" help:"Fail if coming to rest takes longer after the last fault. 0 only reports it."`
	Timeout     time.Duration `default:"45m" help:"Give up after this long."`
}

// Validate is called by kong.
func (s settings) Validate() error {
	if s.Bookings < 500 || s.Bookings > 2_000_000 || s.Faults < 1 || s.Losses < 0 || s.Faults+s.Losses > s.Bookings/2 {
		return errors.New("want 500 to 2,000,000 bookings, and from one fault to one for every two bookings")
	}
	return nil
}

func main() {
	var s settings
	command := kong.Parse(&s, kong.Description("Checks Pavane's promises under faults."))
	log.SetFlags(log.Ltime)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, s.Timeout)
	defer cancel()

	dir, err := os.MkdirTemp("", "pavane-chaos-")
	command.FatalIfErrorf(err)
	if err := run(ctx, s, dir); err != nil {
		command.Fatalf("%v\nseed %d; logs and data are in %s", err, s.Seed, dir)
	}
	command.FatalIfErrorf(os.RemoveAll(dir))
	fmt.Println("PASS")
}

func run(ctx context.Context, s settings, dir string) (err error) {
	log.Printf("starting two replicas of each service, and what they need, in %s", dir)
	r, err := startRig(ctx, dir, s.Embedded)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.close()) }()
	ctx, abort := context.WithCancel(ctx)
	d := newDriver(r.System, newSale(rand.New(rand.NewPCG(s.Seed, 0)), s.Bookings, 3*failoverShare(s.Bookings)))
	defer func() { abort(); d.wait() }()
	if err := d.open(ctx); err != nil {
		return err
	}
	started := time.Now()

	wallets, cards, err := failover(ctx, r, d)
	if err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(s.Seed, 1))
	faults := withLosses(random, schedule(random, r.kinds, s.Faults), s.Losses)
	if err := storm(ctx, r, d, faults, s.Interval); err != nil {
		return err
	}
	log.Print("waiting for rest")
	unrest := awaitRest(ctx, r, d)
	settle, took := time.Since(*r.lastMended.Load()), time.Since(started)
	abort()
	d.wait()

	fmt.Printf("\nSeed %d: %d bookings and %d faults in %s\n", s.Seed, s.Bookings, len(faults), took.Round(time.Second))
	printTally("Faults", faults, func(f fault) string { return f.kind.name })
	return errors.Join(unrest,
		target("Wallet bookings finished after one replica of each service was killed", wallets, s.MaxFailover),
		target("Card bookings finished after that kill", cards, s.MaxFailover),
		target("At rest after the last fault", settle, s.MaxSettle),
		verdict(r, d, s.Losses > 0))
}

func target(what string, took, limit time.Duration) error {
	fmt.Printf("%s: %.1f s\n", what, took.Seconds())
	if limit > 0 && took > limit {
		return fmt.Errorf("%s: %.1f s is over %s", what, took.Seconds(), limit)
	}
	return nil
}

// verdict has a deadline of its own, so that a run that timed out still says what is wrong.
func verdict(r *rig, d *driver, afterLosses bool) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	var answers, payments int
	for _, o := range d.sale.orders {
		answers, payments = answers+o.forgottenAnswers, payments+o.forgottenPayments
	}
	if afterLosses {
		lost, err := countUnpublished(ctx, r, d.sale)
		if err != nil {
			return err
		}
		fmt.Printf("Answered but never published: %d bookings, %d payments, and %d early answers of the gate\n", lost, payments, answers)
	}
	found, err := readBooks(ctx, r.System)
	if err != nil {
		return err
	}
	printOutcomes(found)
	problems := append(judge(d.sale, found), judgeDeadLetters(r.badRecords, r.Bus.TopicPrefix, found.deadLetters)...)
	if answers+payments > 0 && !afterLosses {
		problems = append(problems, fmt.Errorf("booking forgot %d payments and %d answers of the gate", payments, answers))
	}
	fmt.Printf("Driver's record against the books: %d problems\n", len(problems))

	report, err := audit.Run(ctx, r.Operator)
	if err == nil {
		fmt.Printf("Audit: %d bookings, %d in flight, %d findings\n", report.Bookings, report.InFlight, len(report.Findings))
		if err = report.Err(); report.InFlight > found.waiters() || report.Bookings != len(d.sale.orders) {
			err = errors.Join(err, errors.New("the audit did not judge every booking"))
		}
	}
	return errors.Join(err, errors.Join(problems[:min(len(problems), 100)]...))
}
