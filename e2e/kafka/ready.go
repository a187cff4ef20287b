package kafka

import (
	"context"
	"fmt"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// checkServing fails until the broker at address answers and knows of that many brokers.
func checkServing(ctx context.Context, address string, brokers int) error {
	client, err := kgo.NewClient(kgo.SeedBrokers(address))
	if err != nil {
		return err
	}
	defer client.Close()
	metadata, err := kmsg.NewPtrMetadataRequest().RequestWith(ctx, client.SeedBrokers()[0])
	if err != nil {
		return err
	}
	if len(metadata.Brokers) < brokers {
		return fmt.Errorf("%s knows of %d brokers out of %d", address, len(metadata.Brokers), brokers)
	}
	return nil
}
