package kafka

import (
	"fmt"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"
)

const clusterID = "cGF2YW5lLWUyZS1rYWZrYQ"

// listeners are one node's addresses.
type listeners struct{ client, internal, controller string }

func (l listeners) String() string {
	return fmt.Sprintf("CLIENT://%s,INTERNAL://%s,CONTROLLER://%s", l.client, l.internal, l.controller)
}

// freeListeners holds every port until all are chosen, so that none repeats.
func freeListeners(nodes int) ([]listeners, error) {
	all := make([]listeners, nodes)
	for i := range all {
		for _, address := range []*string{&all[i].client, &all[i].internal, &all[i].controller} {
			held, err := net.Listen("tcp", "127.0.0.1:0")
			if err != nil {
				return nil, err
			}
			defer held.Close()
			*address = held.Addr().String()
		}
	}
	return all, nil
}

// settings are a broker's properties, by Kafka's names.
type settings map[string]string

func settingsFor(id int, all []listeners) settings {
	var voters []string
	for voter, l := range all {
		voters = append(voters, fmt.Sprintf("%d@%s", voter, l.controller))
	}
	replicas := min(len(all), 3)
	copies, majority := strconv.Itoa(replicas), strconv.Itoa(replicas/2+1)

	return settings{
		"node.id":                        strconv.Itoa(id),
		"process.roles":                  "broker,controller",
		"controller.quorum.voters":       strings.Join(voters, ","),
		"listeners":                      all[id].String(),
		"advertised.listeners":           all[id].String(),
		"listener.security.protocol.map": "CLIENT:PLAINTEXT,INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT",
		"inter.broker.listener.name":     "INTERNAL",
		"controller.listener.names":      "CONTROLLER",

		"auto.create.topics.enable":                "false",
		"default.replication.factor":               copies,
		"min.insync.replicas":                      majority,
		"offsets.topic.replication.factor":         copies,
		"transaction.state.log.replication.factor": copies,
		"transaction.state.log.min.isr":            majority,

		// Groups form at once, and a test need not wait long for a dead member.
		"group.initial.rebalance.delay.ms": "0",
		"group.min.session.timeout.ms":     "100",

		// The defaults suit a large machine.
		"offsets.topic.num.partitions":         "3",
		"transaction.state.log.num.partitions": "3",
		"num.network.threads":                  "2",
		"num.io.threads":                       "2",
		"log.cleaner.dedupe.buffer.size":       strconv.Itoa(16 << 20),
	}
}

func (s settings) propertiesFile() []byte {
	escape := strings.NewReplacer(`\`, `\\`, "\n", `\n`)
	var file []byte
	for _, name := range slices.Sorted(maps.Keys(s)) {
		file = fmt.Appendf(file, "%s=%s\n", name, escape.Replace(s[name]))
	}
	return file
}

// environment spells the settings as the apache/kafka image reads them.
func (s settings) environment() map[string]string {
	variables := map[string]string{"CLUSTER_ID": clusterID}
	for name, value := range s {
		variables["KAFKA_"+strings.ToUpper(strings.ReplaceAll(name, ".", "_"))] = value
	}
	return variables
}
