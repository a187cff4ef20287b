package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/pavane-saga/pavane/saga"
	"github.com/pavane-saga/pavane/services/tracker"
)

type rewindCommand struct {
	By time.Duration `placeholder:"DURATION" help:"How far back to go. Without it, as far as the topic retention."`
	saga.Bus
}

func (c *rewindCommand) Run(ctx context.Context) error {
	if c.By < 0 {
		return errors.New("--by must not be negative")
	}
	if err := c.CheckKafka(); err != nil {
		return err
	}
	from := time.Now().Add(-cmp.Or(c.By, c.TopicRetention))
	records, err := tracker.Rewind(ctx, c.Bus, from)
	if err == nil {
		fmt.Printf("When it next starts, the tracker reads %d records, from %s.\n", records, from.UTC().Format(time.RFC3339))
	}
	return err
}
