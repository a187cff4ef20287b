package saga

import "github.com/twmb/franz-go/pkg/kadm"

// Admin asks Kafka about topics and groups, over the service's own connections. Do not close it.
func (rt *Runtime) Admin() *kadm.Client { return kadm.NewClient(rt.producer) }
