//go:build slow

// Package cluster checks how topics are made on a Kafka of three brokers.
package cluster

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"

	. "github.com/pavane-saga/pavane/e2e/harness"
	"github.com/pavane-saga/pavane/e2e/kafka"
	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/saga"
)

func TestATopicMadeWhileABrokerIsDownGetsThreeCopies(t *testing.T) {
	cluster := Must(kafka.Start(t.Context(), kafka.Options{Brokers: 3}))(t)
	t.Cleanup(func() { Check(t, cluster.Close()) })
	Check(t, cluster.Kill(2))
	bus := saga.Bus{Brokers: cluster.Addrs()[:1], Provision: true, Partitions: 1, TopicRetention: time.Hour}
	client := Must(bus.Kafka())(t)
	defer client.Close()
	admin := kadm.NewClient(client)
	Eventually(t, func() error {
		if brokers, err := admin.ListBrokers(t.Context()); len(brokers) != 2 {
			return errors.Join(err, fmt.Errorf("%d brokers are listed, want 2", len(brokers)))
		}
		return nil
	})

	topic := events.All[0].Topic(bus.TopicPrefix)
	Eventually(t, func() error {
		if err := bus.EnsureTopics(t.Context(), client, events.All[:1]); err != nil {
			return err
		}
		made, err := admin.ListTopics(t.Context(), topic)
		if copies := made[topic].Partitions.NumReplicas(); copies != 3 {
			return errors.Join(err, fmt.Errorf("the topic has %d copies, want 3", copies))
		}
		return nil
	})
}
