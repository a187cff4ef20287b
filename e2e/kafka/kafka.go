// Package kafka starts Apache Kafka on loopback for tests and benchmarks, in
// KRaft mode and with automatic topic creation off.
//
// One plain broker runs in a container if a Docker engine answers. Anything
// else runs as local JVMs, which need Java 17 and, the first time, Maven.
package kafka

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
)

const startTimeout = 5 * time.Minute

// Options describe a cluster. The zero value is one plain broker.
type Options struct {
	// Dir keeps the data and logs of local brokers. Empty means a temporary
	// directory that Close removes.
	Dir string
	// Brokers is how many nodes to run, each also a controller. Zero means one.
	Brokers int
	// Properties override every broker's settings. Clients use the listener named
	// CLIENT; brokers and readiness checks use INTERNAL and CONTROLLER.
	Properties map[string]string
	// FormatArgs are passed on to Kafka's storage tool, such as --add-scram.
	FormatArgs []string
	// Advertise, if set, is given each broker's address for clients, in order, and returns the one
	// that clients are sent to instead, such as a proxy's.
	Advertise func(address string) (string, error)
	// Local asks for a JVM even where a container would do.
	Local bool
	// LongLived gives local brokers the JVM's optimizing compiler, as in production. It takes a minute of load to pay off.
	LongLived bool
}

func (o Options) fitsContainer() bool {
	return !o.Local && o.Advertise == nil && o.Brokers <= 1 && len(o.Properties) == 0 && len(o.FormatArgs) == 0
}

// node is one broker, in a JVM or in a container.
type node interface {
	// start returns once the node serves clients and knows of that many brokers.
	start(ctx context.Context, brokers int) error
	kill() error
	freeze() error
	thaw() error
	pid() int
	address() string
}

// Cluster is a running Kafka. Its brokers are numbered from 0, like their node
// ids. Calls for different brokers may run at the same time.
type Cluster struct {
	nodes   []node
	release func() error
}

// Start returns once every broker serves clients. The context bounds the start,
// not the cluster's life, which ends with Close or with this process.
func Start(ctx context.Context, options Options) (*Cluster, error) {
	prepare := prepareJVMs
	if options.fitsContainer() && dockerAnswers(ctx) {
		prepare = prepareContainer
	}
	c, err := prepare(ctx, options)
	if err != nil {
		return nil, fmt.Errorf("prepare Kafka: %w", err)
	}

	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	starting, ctx := errgroup.WithContext(ctx)
	for _, n := range c.nodes {
		starting.Go(func() error { return n.start(ctx, len(c.nodes)) })
	}
	if err := starting.Wait(); err != nil {
		return nil, errors.Join(fmt.Errorf("start Kafka: %w", err), c.Close())
	}
	return c, nil
}

// Addrs returns each broker's address for clients. Restart keeps them.
func (c *Cluster) Addrs() []string {
	var addresses []string
	for _, n := range c.nodes {
		addresses = append(addresses, n.address())
	}
	return addresses
}

// Kill ends a broker as kill -9 does. It may be dead already, or frozen.
func (c *Cluster) Kill(i int) error { return c.nodes[i].kill() }

// Restart kills a broker if it runs, starts it on its old data and waits until
// it serves clients. That takes a majority of the nodes, so after losing more
// than that, restart them together.
func (c *Cluster) Restart(ctx context.Context, i int) error {
	if err := c.Kill(i); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	return c.nodes[i].start(ctx, 1)
}

// Freeze suspends a broker with its connections open, like a long pause.
func (c *Cluster) Freeze(i int) error { return c.nodes[i].freeze() }

// Thaw lets a frozen broker go on.
func (c *Cluster) Thaw(i int) error { return c.nodes[i].thaw() }

// PID returns a broker's process id, or 0 if it is dead. A container's belongs
// to the Docker engine's host.
func (c *Cluster) PID(i int) int { return c.nodes[i].pid() }

// Close kills every broker. It may be called more than once.
func (c *Cluster) Close() error {
	var errs []error
	for _, n := range c.nodes {
		errs = append(errs, n.kill())
	}
	return errors.Join(append(errs, c.release())...)
}
