package saga

import (
	"errors"
	"net/http"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sr"

	"github.com/pavane-saga/pavane/events"
)

// Bus says how to reach Kafka and the schema registry.
type Bus struct {
	Brokers        []string      `name:"kafka-brokers" env:"PAVANE_KAFKA_BROKERS" placeholder:"HOST:PORT" help:"Kafka's bootstrap addresses."`
	RegistryURL    string        `name:"schema-registry-url" env:"PAVANE_SCHEMA_REGISTRY_URL" placeholder:"URL" help:"A Confluent-compatible schema registry."`
	TopicPrefix    string        `env:"PAVANE_TOPIC_PREFIX" default:"pavane." help:"Starts every topic and consumer group."`
	Provision      bool          `env:"PAVANE_PROVISION" default:"true" negatable:"" help:"Make missing topics and subjects."`
	Partitions     int32         `name:"topic-partitions" env:"PAVANE_TOPIC_PARTITIONS" default:"4" help:"Partitions of a new topic: the most replicas that can share its work."`
	TopicRetention time.Duration `env:"PAVANE_TOPIC_RETENTION" default:"168h" help:"Retention of a new topic."`
}

// Check names the first setting that is missing or wrong.
func (b Bus) Check() error {
	if len(b.Brokers) > 0 && b.RegistryURL == "" {
		return errors.New("PAVANE_SCHEMA_REGISTRY_URL is not set")
	}
	return b.CheckKafka()
}

// CheckKafka is Check for a program that needs no registry.
func (b Bus) CheckKafka() error {
	switch {
	case len(b.Brokers) == 0:
		return errors.New("PAVANE_KAFKA_BROKERS is not set")
	case b.Partitions < 1:
		return errors.New("PAVANE_TOPIC_PARTITIONS must be at least 1")
	case b.TopicRetention <= 0:
		return errors.New("PAVANE_TOPIC_RETENTION must be positive")
	}
	return nil
}

// Kafka returns a client that sends at once, reads only committed records and starts at the oldest.
func (b Bus) Kafka(options ...kgo.Opt) (*kgo.Client, error) {
	return kgo.NewClient(append([]kgo.Opt{
		kgo.SeedBrokers(b.Brokers...),
		kgo.ClientID("pavane"),
		kgo.DisableClientMetrics(),
		kgo.MetadataMinAge(500 * time.Millisecond), // find a new leader soon
		kgo.ProducerLinger(0),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		kgo.ConsumeStartOffset(kgo.NewOffset().AtStart()),
		kgo.ConsumeResetOffset(kgo.NewOffset().AtStart()),
	}, options...)...)
}

// Registry returns a client of the schema registry.
func (b Bus) Registry() (*sr.Client, error) {
	return sr.NewClient(sr.URLs(b.RegistryURL), sr.HTTPClient(&http.Client{Timeout: 5 * time.Second}))
}

// Codec returns a codec over the schema registry.
func (b Bus) Codec() (*events.Codec, error) {
	registry, err := b.Registry()
	if err != nil {
		return nil, err
	}
	return events.NewCodec(registry, b.TopicPrefix), nil
}
