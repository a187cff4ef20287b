package tracker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/httpapi"
	"github.com/pavane-saga/pavane/saga"
	"github.com/pavane-saga/pavane/saga/bus"
)

func topics(prefix string) (names []string) {
	for _, t := range events.OfBookings() {
		names = append(names, t.Topic(prefix))
	}
	return names
}

// ServiceLag is how far a service is behind its topics. Kafka knows it even while the service is down.
type ServiceLag struct {
	Service  string `json:"service"`
	Replicas int    `json:"replicas" doc:"The members of its consumer group."`
	Lag      int64  `json:"lag" doc:"Records past its committed offsets, which trail its work by up to a second."`
}

func (r routes) lag(ctx context.Context, _ *struct{}) (page httpapi.Page[ServiceLag], _ error) {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	admin, prefix := r.Admin(), r.Config.TopicPrefix
	var groups []string
	for _, service := range consumers() {
		groups = append(groups, prefix+service)
	}
	described, groupsErr := admin.DescribeGroups(ctx, groups...)
	commits := admin.FetchManyOffsets(ctx, groups...)
	starts, startsErr := admin.ListStartOffsets(ctx, topics(prefix)...)
	ends, endsErr := admin.ListEndOffsets(ctx, topics(prefix)...)
	err := cmp.Or(groupsErr, startsErr, endsErr)
	for i, service := range consumers() {
		committed := commits[groups[i]]
		for _, failure := range []error{committed.Err, described[groups[i]].Err} {
			if !errors.Is(failure, kerr.GroupIDNotFound) { // which only says that the service has never run
				err = cmp.Or(err, failure)
			}
		}
		lag := ServiceLag{Service: service, Replicas: len(described[groups[i]].Members)}
		for _, t := range events.OfBookings() {
			if consumes(service, t.Name) {
				lag.Lag += bus.Unread(t.Topic(prefix), starts, ends, committed.Fetched)
			}
		}
		page.Items = append(page.Items, lag)
	}
	if err != nil {
		return page, httpapi.Refuse("LAG_UNKNOWN", "Kafka does not give the offsets: %s", events.Clip(err.Error()))
	}
	return page, nil
}

// Rewind makes the tracker read every topic again, from one moment, when it next starts.
// It deletes nothing: the tracker adds the events that it lacks, and skips the others.
func Rewind(ctx context.Context, b saga.Bus, from time.Time) (records int64, err error) {
	client, err := b.Kafka()
	if err != nil {
		return 0, err
	}
	defer client.Close()
	admin, group := kadm.NewClient(client), b.TopicPrefix+"tracker"
	described, err := admin.DescribeGroups(ctx, group)
	if err != nil {
		return 0, err
	}
	if len(described[group].Members) > 0 {
		return 0, errors.New("a tracker is running; stop every replica of it first")
	}
	offsets, offsetsErr := admin.ListOffsetsAfterMilli(ctx, max(0, from.UnixMilli()), topics(b.TopicPrefix)...)
	ends, endsErr := admin.ListEndOffsets(ctx, topics(b.TopicPrefix)...)
	if err := errors.Join(offsetsErr, offsets.Error(), endsErr, ends.Error()); err != nil {
		return 0, fmt.Errorf("find the offsets of the topics that start with %q: %w", b.TopicPrefix, err)
	}
	for topic := range ends {
		records += bus.Unread(topic, offsets, ends, nil)
	}
	return records, admin.CommitAllOffsets(ctx, group, offsets.Offsets())
}
